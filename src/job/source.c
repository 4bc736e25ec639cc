#include "job/source.h"

#include "base/common.h"
#include "classify/methods.h"
#include "methods/registry.h"
#include "settings/file_value.h"
#include "train/recipe.h"

#include <string.h>
#include <yaml.h>

typedef struct Reader {
    Arena *arena;
    const char *name;
    bool has_lines; /* a file has, an override has not */
    yaml_document_t document;
    long values; /* aliases can repeat a list many times over */
    uf_error *error;
} Reader;

static const char *place_at(const Reader *reader, size_t line) {
    const char *place =
        reader->has_lines ? arena_printf(reader->arena, "%s:%zu", reader->name, line + 1) : NULL;
    return place ? place : reader->name;
}

/* Puts the place before the message. */
static uf_status locate(const Reader *reader, const yaml_node_t *node, uf_status status) {
    if (status)
        error_format(reader->error, "%s: %s", place_at(reader, node->start_mark.line),
                     reader->error->message);
    return status;
}

#define REJECT(reader, node, ...) \
    (locate(reader, node, BAD_INPUT((reader)->error, __VA_ARGS__)), UF_BAD_INPUT)

/* The usual causes, which cannot be seen in an editor. */
static const char *syntax_hint(const char *text) {
    if (strstr(text, "\u00a0"))
        return "; replace the no-break spaces by plain ones";
    return strstr(text, "\n\t") ? "; indent with spaces, not tabs" : "";
}

static uf_status syntax_error(const Reader *reader, const yaml_parser_t *parser, const char *text) {
    size_t line = parser->problem_mark.line;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset && text[i]; i++)
        line += text[i] == '\n';
    error_format(reader->error, "%s: broken YAML: %s", place_at(reader, line),
                 parser->problem ? parser->problem : "no memory");
    if (parser->context)
        error_format(reader->error, "%s, %s on line %zu", reader->error->message, parser->context,
                     parser->context_mark.line + 1);
    return BAD_INPUT(reader->error, "%s%s", reader->error->message, syntax_hint(text));
}

static void parser_open(yaml_parser_t *parser, const char *text) {
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

/* libyaml takes quadratic time over deep nesting, so this looks before anything is loaded. */
static uf_status check_structure(const Reader *reader, const char *text) {
    yaml_parser_t parser;
    parser_open(&parser, text);
    uf_status status = UF_OK;
    for (int depth = 0, roots = 0, ended = 0; !status && !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            status = syntax_error(reader, &parser, text);
            break;
        }
        bool opens = event.type == YAML_SEQUENCE_START_EVENT || event.type == YAML_MAPPING_START_EVENT;
        roots += depth == 0 && (opens || (event.type == YAML_SCALAR_EVENT && event.data.scalar.length > 0));
        depth += opens - (event.type == YAML_SEQUENCE_END_EVENT || event.type == YAML_MAPPING_END_EVENT);
        if (depth > MAX_JOB_NESTING)
            status = BAD_INPUT(reader->error, "%s: nested more than %d deep",
                               place_at(reader, event.start_mark.line), MAX_JOB_NESTING);
        else if (roots > 1)
            status = BAD_INPUT(reader->error,
                               "%s: a second YAML document begins; a job is one, and blocks go under grid",
                               place_at(reader, event.start_mark.line));
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return status;
}

static const char *scalar_text(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

/* Loads the one document that is not empty; *root is NULL if there is none. Delete it if this succeeds. */
static uf_status load(Reader *reader, const char *text, const yaml_node_t **root) {
    uf_status status = check_structure(reader, text);
    yaml_parser_t parser;
    parser_open(&parser, text);
    while (!status) {
        if (!yaml_parser_load(&parser, &reader->document)) {
            status = syntax_error(reader, &parser, text);
            break;
        }
        *root = yaml_document_get_root_node(&reader->document);
        if (!*root || !scalar_text(*root) || *scalar_text(*root))
            break;
        yaml_document_delete(&reader->document);
    }
    yaml_parser_delete(&parser);
    return status;
}

/* A node that is no list counts as a list of itself. */
static int item_count(const yaml_node_t *node) {
    return node->type == YAML_SEQUENCE_NODE
               ? (int)(node->data.sequence.items.top - node->data.sequence.items.start)
               : 1;
}

static const yaml_node_t *item_at(Reader *reader, const yaml_node_t *node, int i) {
    return node->type == YAML_SEQUENCE_NODE
               ? yaml_document_get_node(&reader->document, node->data.sequence.items.start[i])
               : node;
}

static uf_status reject_unknown(Reader *reader, const yaml_node_t *node, const char *kind,
                                Suggestion suggestion) {
    if (suggestion.best)
        return REJECT(reader, node, "unknown %s '%.60s'; did you mean '%s'?", kind, suggestion.typed,
                      suggestion.best);
    return REJECT(reader, node, "unknown %s '%.60s'; `unfold keys` lists them all", kind, suggestion.typed);
}

static const char *registered_name(const Key *key, int i) {
    if (key->offset == offsetof(Settings, recipe))
        return recipes[i].name;
    int count = 0;
    while (count <= i && methods[count])
        count++;
    return i < count ? methods[i]->name : class_methods[i - count].name;
}

static uf_status read_name(Reader *reader, const Key *key, const yaml_node_t *node, Value *value) {
    Suggestion suggestion = {.typed = scalar_text(node)};
    for (int i = 0; (value->text = registered_name(key, i)); i++) {
        if (names_match(value->text, suggestion.typed))
            return UF_OK;
        suggestion_offer(&suggestion, value->text);
    }
    return reject_unknown(reader, node, key->name, suggestion);
}

/* A path in a job starts at the job's folder, and one in an override at the current folder. */
static uf_status read_file_name(Reader *reader, const Key *key, const yaml_node_t *node, Value *value) {
    FileValue file = {.name = scalar_text(node)};
    const char *slash = reader->has_lines && *file.name != '/' ? strrchr(reader->name, '/') : NULL;
    int length = snprintf(file.source, sizeof file.source, "%.*s%s",
                          slash ? (int)(slash + 1 - reader->name) : 0, reader->name, file.name);
    if (length >= (int)sizeof file.source || strchr(file.name, '\n'))
        return REJECT(reader, node, "%s must be a path on one line, of less than %d bytes", key->name,
                      PATH_MAX);
    value->text = file_value_pack(reader->arena, &file);
    return value->text ? UF_OK : OUT_OF_MEMORY(reader->error);
}

static uf_status read_scalar(Reader *reader, const Key *key, const yaml_node_t *node, Value *value) {
    const char *text = scalar_text(node);
    if (++reader->values > MAX_JOB_VALUES)
        return REJECT(reader, node, "the job has more than %d values", MAX_JOB_VALUES);
    if (!text)
        return REJECT(reader, node, "%s takes a value or a list of values, not a nested %s", key->name,
                      node->type == YAML_MAPPING_NODE ? "mapping" : "list");
    if (key_is_optional(key) && key->type != KEY_LIST &&
        (names_match(text, "null") || strcmp(text, "~") == 0)) {
        *value = key_unset(key);
        return UF_OK;
    }
    if (!*text)
        return REJECT(reader, node, "%s has no value", key->name);
    if (key->type == KEY_FILE)
        return read_file_name(reader, key, node, value);
    return key->type == KEY_NAME ? read_name(reader, key, node, value)
                                 : locate(reader, node, key_parse(key, text, value, reader->error));
}

/* The JSON text of a list of numbers. */
static uf_status read_list(Reader *reader, const Key *key, const yaml_node_t *node, Value *value) {
    if (item_count(node) == 0)
        return REJECT(reader, node, "%s has an empty list", key->name);
    char *end = ARENA_NEW(reader->arena, char, item_count(node) * sizeof(Word));
    if (!end)
        return OUT_OF_MEMORY(reader->error);
    value->text = end;
    for (int i = 0; i < item_count(node); i++) {
        Value number = {0};
        uf_status status = read_scalar(reader, key, item_at(reader, node, i), &number);
        if (status)
            return status;
        end = stpcpy(stpcpy(end, i ? ", " : "["), format_real(number.real).text);
    }
    *end = ']';
    return UF_OK;
}

static uf_status read_entry(Reader *reader, const Key *key, const yaml_node_t *node, Entry *entry) {
    if (item_count(node) == 0)
        return REJECT(reader, node, "%s has an empty list", key->name);
    bool one_list = key->type == KEY_LIST && scalar_text(item_at(reader, node, 0));
    entry->count = one_list ? 1 : item_count(node);
    if (entry->count > 1 && key->scope == SCOPE_EXECUTION)
        return REJECT(reader, node, "%s is no part of a trial's id, so it cannot be an axis", key->name);
    if (!(entry->values = ARENA_NEW(reader->arena, Value, entry->count)))
        return OUT_OF_MEMORY(reader->error);
    uf_status status = UF_OK;
    for (int i = 0; i < entry->count && !status; i++)
        status = (key->type == KEY_LIST ? read_list : read_scalar)(
            reader, key, one_list ? node : item_at(reader, node, i), &entry->values[i]);
    return status;
}

static uf_status read_pair(Reader *reader, const char *name, const yaml_node_t *at, const yaml_node_t *value,
                           Block *block) {
    const Key *key = key_find(name);
    if (!key) {
        Suggestion suggestion = {.typed = name};
        suggestion_offer(&suggestion, "grid");
        for (int i = 0; i < key_count; i++)
            suggestion_offer(&suggestion, keys[i].name);
        return reject_unknown(reader, at, "key", suggestion);
    }
    Entry *entry = &block->entries[key - keys];
    if (entry->count > 0)
        return REJECT(reader, at, "%s is given twice, first at %s; to try several values, write a list",
                      key->name, entry->place);
    entry->place = place_at(reader, at->start_mark.line);
    return read_entry(reader, key, value, entry);
}

static uf_status block_new(Reader *reader, Block *block, const char *place) {
    *block = (Block){ARENA_NEW(reader->arena, Entry, key_count), place};
    return block->entries ? UF_OK : OUT_OF_MEMORY(reader->error);
}

/* `grid` receives the node of that key, or is NULL where the key is not allowed. */
static uf_status read_block(Reader *reader, const yaml_node_t *node, Block *block, const yaml_node_t **grid) {
    if (node->type != YAML_MAPPING_NODE)
        return REJECT(reader, node, "expected lines of the form `key: value`");
    uf_status status = block_new(reader, block, place_at(reader, node->start_mark.line));
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         !status && pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(&reader->document, pair->key);
        const yaml_node_t *value = yaml_document_get_node(&reader->document, pair->value);
        if (!scalar_text(name))
            return REJECT(reader, name, "a key must be a word");
        if (!names_match(scalar_text(name), "grid"))
            status = read_pair(reader, scalar_text(name), name, value, block);
        else if (!grid || *grid)
            return REJECT(reader, name,
                          grid ? "grid is given twice" : "a block cannot have a grid of its own");
        else
            *grid = value;
    }
    return status;
}

static uf_status read_job(Reader *reader, const yaml_node_t *root, Source *source) {
    if (!root)
        return BAD_INPUT(reader->error, "%s:1: the job is empty; it needs lines such as `method: lista-cpss`",
                         reader->name);
    const yaml_node_t *grid = NULL;
    uf_status status = read_block(reader, root, &source->top, &grid);
    if (status || !grid)
        return status;
    if ((source->grid_count = item_count(grid)) == 0)
        return REJECT(reader, grid, "grid has no blocks");
    if (!(source->grid = ARENA_NEW(reader->arena, Block, source->grid_count)))
        return OUT_OF_MEMORY(reader->error);
    for (int i = 0; i < source->grid_count && !status; i++)
        status = read_block(reader, item_at(reader, grid, i), &source->grid[i], NULL);
    return status;
}

static uf_status read_override(Reader *reader, const char *override, Block *block) {
    const char *equals = strchr(override, '=');
    const yaml_node_t *root = NULL;
    reader->name = arena_printf(reader->arena, "--set %.80s", override);
    const char *name =
        equals ? arena_printf(reader->arena, "%.*s", (int)strcspn(override, " ="), override) : "";
    if (!reader->name || !name)
        return OUT_OF_MEMORY(reader->error);
    uf_status status = load(reader, equals ? equals + 1 : "", &root);
    if (status)
        return status;
    status = root ? read_pair(reader, name, root, root, block)
                  : BAD_INPUT(reader->error, "%s: expected KEY=VALUE", reader->name);
    yaml_document_delete(&reader->document);
    return status;
}

uf_status source_parse(Source *source, Arena *arena, const char *name, const char *text,
                       char *const *overrides, int override_count, uf_error *error) {
    Reader reader = {.arena = arena, .name = name, .has_lines = true, .error = error};
    const yaml_node_t *root = NULL;
    *source = (Source){.text = text};
    uf_status status = load(&reader, text, &root);
    if (status)
        return status;
    status = read_job(&reader, root, source);
    yaml_document_delete(&reader.document);
    reader.has_lines = false;
    if (!status)
        status = block_new(&reader, &source->overrides, "--set");
    for (int i = 0; i < override_count && !status; i++)
        status = read_override(&reader, overrides[i], &source->overrides);
    return status;
}

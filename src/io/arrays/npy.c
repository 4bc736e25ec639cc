/* NumPy's .npy, alone or as a member of an .npz archive. */
#include "base/common.h"
#include "base/error.h"
#include "io/arrays/element.h"
#include "io/arrays/variables.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

enum { HEADER_MAX = 4096, PREFIX_MAX = 12, COPY_BYTES = 1 << 16 };

typedef struct Header {
    ElementType type;
    bool fortran_order;
    int rank;
    size_t shape[2];
    size_t size; /* where the values start */
} Header;

/* The bytes come from the descriptor, or else from the member, or else from the spool. */
typedef struct Npy {
    Header header;
    int descriptor;
    zip_t *archive;
    zip_file_t *member;
    Spool spool;
} Npy;

static const char *value_of(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_shape(const char *text, Header *header) {
    if (*text++ != '(')
        return false;
    for (char *end = NULL; isdigit((unsigned char)*text); text = end + strspn(end, "L, "), header->rank++) {
        size_t extent = strtoull(text, &end, 10);
        if (header->rank < 2)
            header->shape[header->rank] = extent;
    }
    return *text == ')';
}

static ElementType parse_type(const char *text) {
    if (!*text || !strchr("<>|=", *text) || !text[1])
        return (ElementType){.kind = 'V'}; /* a list of fields */
    return (ElementType){text[1] == 'b' ? 'u' : text[1], strtoul(text + 2, NULL, 10), *text == '>'};
}

/* `bytes` has room for one more than its `size`. */
static bool parse_header(char *bytes, size_t size, Header *header) {
    *header = (Header){0};
    if (size < PREFIX_MAX || memcmp(bytes, "\x93NUMPY", 6) != 0 || bytes[6] < 1 || bytes[6] > 3)
        return false;
    size_t prefix = bytes[6] == 1 ? 10 : PREFIX_MAX;
    uint32_t length = 0;
    memcpy(&length, bytes + 8, prefix - 8);
    header->size = prefix + length;
    if (header->size > size)
        return false;
    bytes[header->size] = '\0';
    const char *dictionary = bytes + prefix, *order = value_of(dictionary, "fortran_order");
    header->type = parse_type(value_of(dictionary, "descr"));
    header->fortran_order = *order == 'T';
    return (*order == 'T' || *order == 'F') && parse_shape(value_of(dictionary, "shape"), header);
}

static bool read_bytes(const Npy *npy, size_t position, void *bytes, size_t size) {
    if (npy->descriptor >= 0)
        return file_read_at(npy->descriptor, position, bytes, size);
    if (npy->member)
        return zip_fseek(npy->member, (zip_int64_t)position, SEEK_SET) == 0 &&
               zip_fread(npy->member, bytes, size) == (zip_int64_t)size;
    return spool_read(&npy->spool, position, bytes, size);
}

static bool npy_read(const Array *array, Tile tile, double *values) {
    const Npy *npy = array->storage->state;
    size_t length = array_length(array, array->storage->axis), size = npy->header.type.size;
    size_t count = tile.lines * tile.width, run = tile.width == length ? count : tile.width;
    size_t position = npy->header.size + (tile.line * length + tile.offset) * size;
    for (size_t done = 0; done < count; done += run, position += length * size)
        if (!read_bytes(npy, position, (char *)values + done * size, run * size))
            return false;
    elements_widen(npy->header.type, values, count, values);
    return true;
}

static void npy_close(void *state) {
    Npy *npy = state;
    if (npy->descriptor >= 0)
        close(npy->descriptor);
    if (npy->member)
        zip_fclose(npy->member);
    if (npy->archive)
        zip_discard(npy->archive);
    spool_free(&npy->spool);
}

static Npy *attach(Array *array, ArrayFormat format) {
    Storage *storage = array->storage;
    Npy *npy = ARENA_NEW(&storage->arena, Npy, 1);
    if (npy) {
        npy->descriptor = -1;
        array->format = format;
        storage->state = npy;
        storage->read = npy_read;
        storage->close = npy_close;
    }
    return npy;
}

static uf_status accept_header(Array *array, const Header *header, size_t file_size, uf_error *error) {
    if (header->type.kind == 'c')
        return BAD_INPUT(error, "%s holds complex values; only real ones can be used", array->name);
    if (!element_type_known(header->type))
        return BAD_INPUT(error, "%s holds strings, objects, records or long doubles; save it as float64",
                         array->name);
    uf_status status = storage_set_shape(array, header->rank, header->shape, error);
    if (status != UF_OK)
        return status;
    array->storage->axis = header->fortran_order || array->columns == 1 ? AXIS_COLUMNS : AXIS_ROWS;
    size_t needed = header->size + array->rows * array->columns * header->type.size;
    if (needed > file_size)
        return BAD_INPUT(error,
                         "%s is truncated: its header claims %zu x %zu values, or %zu bytes, and it has %zu",
                         array->name, array->rows, array->columns, needed, file_size);
    return UF_OK;
}

uf_status npy_open(Array *array, const Source *source, uf_error *error) {
    if (source->variable)
        return BAD_INPUT(error, "%s holds one array with no name; leave out ':%s'", source->path,
                         source->variable);
    Npy *npy = attach(array, FORMAT_NPY);
    if (!npy || (npy->descriptor = dup(source->descriptor)) < 0)
        return FAILED(error, "cannot read %s: out of memory or file descriptors", source->path);
    char bytes[HEADER_MAX + 1];
    size_t size = MIN(source->size, HEADER_MAX);
    if (!read_bytes(npy, 0, bytes, size) || !parse_header(bytes, size, &npy->header))
        return BAD_INPUT(error, "%s is not a .npy file, or its header is truncated or damaged", array->name);
    return accept_header(array, &npy->header, source->size, error);
}

static bool read_member_header(zip_t *archive, const char *name, Header *header) {
    zip_file_t *member = zip_fopen(archive, name, 0);
    if (!member)
        return false;
    char bytes[HEADER_MAX + 1];
    zip_int64_t size = zip_fread(member, bytes, HEADER_MAX);
    zip_fclose(member);
    return size > 0 && parse_header(bytes, (size_t)size, header);
}

static uf_status list_members(Array *array, zip_t *archive, Buffer *variables, uf_error *error) {
    if (zip_name_locate(archive, "[Content_Types].xml", 0) >= 0)
        return BAD_INPUT(error, "%s is a spreadsheet or another office document; save it as CSV",
                         array->name);
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, i, 0), *dot = name ? strrchr(name, '.') : NULL;
        if (!dot || strcmp(dot, ".npy") != 0)
            continue;
        Header header;
        if (!read_member_header(archive, name, &header))
            return BAD_INPUT(error, "%s: the member %s is damaged", array->name, name);
        char stem[HEADER_MAX];
        snprintf(stem, sizeof stem, "%.*s", (int)(dot - name), name);
        bool numeric = element_type_known(header.type) || header.type.kind == 'c';
        variables_add(variables, array,
                      (Variable){stem, header.rank, {header.shape[0], header.shape[1]}, numeric});
    }
    return UF_OK;
}

/* Deflated data cannot be read from the middle. Reading a member to its end also checks its CRC. */
static uf_status spool_member(const Array *array, Npy *npy, size_t size, uf_error *error) {
    char bytes[COPY_BYTES];
    zip_int64_t count = 0;
    size_t total = 0;
    while (total <= size && !npy->spool.failed && (count = zip_fread(npy->member, bytes, sizeof bytes)) > 0) {
        spool_append(&npy->spool, bytes, (size_t)count);
        total += (size_t)count;
    }
    zip_fclose(npy->member);
    npy->member = NULL;
    if (npy->spool.failed)
        return FAILED(error, "%s: " SPOOL_FAILURE, array->name);
    return count == 0 && total == size
               ? UF_OK
               : BAD_INPUT(error, "%s is damaged: it fails its checksum", array->name);
}

static uf_status open_member(Array *array, Npy *npy, const char *stem, size_t archive_size, uf_error *error) {
    const char *name = arena_printf(&array->storage->arena, "%s.npy", stem);
    zip_stat_t entry;
    if (!name || zip_stat(npy->archive, name, 0, &entry) != 0 ||
        !read_member_header(npy->archive, name, &npy->header) ||
        !(npy->member = zip_fopen(npy->archive, name, 0)))
        return BAD_INPUT(error, "%s is damaged", array->name);
    bool stored = entry.comp_method == ZIP_CM_STORE;
    size_t most = archive_size * (stored ? 1 : DEFLATE_MAX_RATIO);
    uf_status status = accept_header(array, &npy->header, MIN(entry.size, most), error);
    if (status != UF_OK || (stored && entry.size > SPOOL_MEMORY))
        return status;
    return spool_member(array, npy, entry.size, error);
}

uf_status npz_open(Array *array, const Source *source, uf_error *error) {
    Npy *npy = attach(array, FORMAT_NPZ);
    if (!npy)
        return OUT_OF_MEMORY(error);
    npy->archive = zip_open(source->path, ZIP_RDONLY, NULL);
    if (!npy->archive)
        return BAD_INPUT(error, "%s is not a .npz file, or is truncated or damaged", source->path);
    Buffer variables = {0};
    Variable chosen;
    uf_status status = list_members(array, npy->archive, &variables, error);
    if (status == UF_OK)
        status = variables_choose(&variables, array, source, &chosen, error);
    buffer_free(&variables);
    return status == UF_OK ? open_member(array, npy, chosen.name, source->size, error) : status;
}

#include "io/arrays/variables.h"

#include "base/error.h"

#include <stdio.h>
#include <string.h>

enum { LISTING = 700 };

void variables_add(Buffer *variables, Array *array, Variable variable) {
    variable.name = arena_printf(&array->storage->arena, "%s", variable.name);
    variables->failed |= !variable.name;
    for (int i = variable.rank; i < 2; i++)
        variable.shape[i] = 1;
    buffer_append(variables, &variable, sizeof variable);
}

/* The greater, the better the variable answers the request; 0 if it does not. A scalar saved beside an array
 * is never what is meant, and a matrix of one sample looks like a vector. */
static int fitness(const Variable *variable, ArrayKind kind) {
    int extended = (variable->shape[0] > 1) + (variable->shape[1] > 1) + (variable->rank > 2);
    if (!variable->numeric)
        return 0;
    if (kind == ARRAY_VECTOR)
        return extended == 1 && variable->rank <= 2;
    return 1 + (extended > 0) + (kind == ARRAY_MATRIX && extended > 1);
}

static void list_variables(const Variable *list, size_t count, ArrayKind kind, int least,
                           char text[LISTING]) {
    size_t used = 0;
    snprintf(text, LISTING, "no arrays of numbers");
    for (const Variable *v = list; v < list + count && used < LISTING; v++)
        if (fitness(v, kind) >= least)
            used += snprintf(text + used, LISTING - used, "%s%s (%zu x %zu%s)", used ? ", " : "", v->name,
                             v->shape[0], v->shape[1], v->rank > 2 ? " x ..." : "");
    if (used >= LISTING)
        memcpy(text + LISTING - sizeof "...", "...", sizeof "...");
}

static uf_status choose(const Variable *list, size_t count, const Source *source, Variable *chosen,
                        uf_error *error) {
    const char *name = source->variable;
    ArrayKind kind = source->request.kind;
    int best = 1, ties = 0;
    for (size_t i = 0; i < count; i++) {
        int score = name ? strcmp(list[i].name, name + (*name == '/')) == 0 : fitness(&list[i], kind);
        if (score >= best) {
            ties = score > best ? 1 : ties + 1;
            best = score;
            *chosen = list[i];
        }
    }
    if (ties == 1)
        return UF_OK;
    char listing[LISTING] = "no arrays of numbers";
    if (count)
        list_variables(list, count, ties ? kind : ARRAY_ANY, best, listing);
    if (ties)
        return BAD_INPUT(error, "%s holds several arrays; choose one as %s:NAME from %s", source->path,
                         source->path, listing);
    if (name)
        return BAD_INPUT(error, "%s has no array '%s'; it holds %s", source->path, name, listing);
    return BAD_INPUT(error, "%s %s %s", source->path,
                     kind == ARRAY_VECTOR ? "has no vector; it holds" : "holds", listing);
}

uf_status variables_choose(Buffer *variables, Array *array, const Source *source, Variable *chosen,
                           uf_error *error) {
    uf_status status = variables->failed ? OUT_OF_MEMORY(error)
                                         : choose(variables->data, variables->size / sizeof(Variable), source,
                                                  chosen, error);
    buffer_free(variables);
    if (status != UF_OK)
        return status;
    array->name = arena_printf(&array->storage->arena, "%s:%s", source->path, chosen->name);
    return array->name ? UF_OK : OUT_OF_MEMORY(error);
}

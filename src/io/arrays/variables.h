/* Choosing among the arrays of a file that holds several. */
#ifndef IO_ARRAYS_VARIABLES_H
#define IO_ARRAYS_VARIABLES_H

#include "io/arrays/storage.h"

typedef struct Variable {
    const char *name;
    int rank;
    size_t shape[2];
    bool numeric; /* the others can be named, to hear why they cannot be read, but are never chosen */
} Variable;

/* Adds to a list of Variable, with a copy of the name. */
void variables_add(Buffer *variables, Array *array, Variable variable);

/* The variable that the source names, or the only one of the kind it asks for. Frees the list, and puts the
 * choice in the array's name. */
uf_status variables_choose(Buffer *variables, Array *array, const Source *source, Variable *chosen,
                           uf_error *error);

#endif

/* Class labels, as text. A number has one spelling: +1, 1 and 1.0 are all "1". */
#ifndef IO_ARRAYS_LABELS_H
#define IO_ARRAYS_LABELS_H

#include "io/arrays/array.h"

typedef struct Labels {
    size_t count;
    const char **values;
    const char **samples; /* their names, all different, or NULL */
} Labels;

/* Reads into the arena the named column or variable, or else a table's one column with two values, the one
 * vector in a .mat, .npz or HDF5 file, or a libsvm file's labels. Refuses missing labels; does not count the
 * classes. */
uf_status labels_read(Labels *labels, const char *source, Arena *arena, uf_error *error);

/* The same for an array whose `labels` are set. */
uf_status labels_of_array(Labels *labels, const Array *array, Arena *arena, uf_error *error);

#endif

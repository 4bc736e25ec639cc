/* The one reader of users' matrices: .npy, .npz, .mat, HDF5, delimited text and libsvm.
 * An Array serves one thread at a time. Every value that it hands out is finite. */
#ifndef IO_ARRAYS_ARRAY_H
#define IO_ARRAYS_ARRAY_H

#include "base/arena.h"

#include <unfold/status.h>

typedef enum ArrayAxis { AXIS_ROWS, AXIS_COLUMNS, AXIS_UNDECIDED } ArrayAxis;

typedef enum ArrayKind { ARRAY_ANY, ARRAY_MATRIX, ARRAY_VECTOR } ArrayKind;

/* Zeroed, it asks for the file's only array. */
typedef struct ArrayRequest {
    ArrayKind kind;           /* which variable to take from a file of several, when none is named */
    const char *label_column; /* of a text table, by name or by number from 1: moves it to `labels` */
    bool all_text;            /* reads every column of a text table as text, as a label file needs */
} ArrayRequest;

typedef struct TextColumn {
    const char *name;   /* from the header, or the column's number from 1 */
    const char **cells; /* (rows) */
} TextColumn;

typedef enum ArrayFormat {
    FORMAT_NPY,
    FORMAT_NPZ,
    FORMAT_MAT,
    FORMAT_HDF5,
    FORMAT_TABLE,
    FORMAT_LIBSVM
} ArrayFormat;

/* Its strings last until array_close. */
typedef struct Array {
    const char *name; /* `path` or `path:variable`, for messages */
    const char *path; /* of the file alone */
    ArrayFormat format;
    size_t rows, columns; /* neither is 0, unless all_text; a 1-D array is one column */
    bool flat;            /* has fewer than two dimensions */
    bool sparse;          /* stored so: prefer array_load_sparse */
    int first_index; /* libsvm: the file's index of column 0, which is 0 if it uses that index and else 1 */
    const char **row_names, **column_names; /* or NULL */
    const char **labels;                    /* (rows) from libsvm or `label_column`, or NULL */
    const TextColumn *text_columns;         /* those of a table that are no part of the matrix */
    size_t text_column_count;
    struct Storage *storage;
} Array;

/* Line i, a row or a column, holds the entries start[i] .. start[i + 1] - 1, in rising order of index. */
typedef struct SparseLines {
    size_t *start;
    int *index;
    double *value;
} SparseLines;

/* `source` is `path`, or `path:name` for a variable, a dataset or one column of a table. A failure leaves
 * nothing to close. */
uf_status array_open(Array *array, const char *source, ArrayRequest request, uf_error *error);

/* Cuts a source down to its path, and returns the name that followed, or NULL. */
const char *array_split_source(char *path);

/* Whether a source, which may be NULL, is in the file at this path. */
bool array_source_is(const char *source, const char *path);

/* Harmless on an array that is zeroed or already closed. */
void array_close(Array *array);

/* How many rows (AXIS_ROWS) or columns there are, and how long each is. */
static inline size_t array_count(const Array *array, ArrayAxis axis) {
    return axis == AXIS_ROWS ? array->rows : array->columns;
}
static inline size_t array_length(const Array *array, ArrayAxis axis) {
    return axis == AXIS_ROWS ? array->columns : array->rows;
}

/* Whether samples of `length` values are the rows or the columns: AXIS_UNDECIDED if both fit, an error if
 * neither does. */
uf_status array_sample_axis(const Array *array, size_t length, ArrayAxis *axis, uf_error *error);

/* The same, where `stated` must settle a doubt. If it is undecided too, the error ends in the advice. */
uf_status array_settle_axis(const Array *array, size_t length, ArrayAxis stated, const char *advice,
                            ArrayAxis *axis, uf_error *error);
#define SAMPLES_IN_OPTION_ADVICE "give --samples-in rows or --samples-in columns"

/* Rows or columns first .. first + count - 1 into `block`, (count, length), in any order of calls. Refuses
 * values beyond float's range. */
uf_status array_read(Array *array, ArrayAxis axis, size_t first, size_t count, float *block, uf_error *error);

/* All rows or all columns, (count, length), in the caller's arena. Both work on dense and sparse files. */
uf_status array_load(Array *array, ArrayAxis axis, Arena *arena, double **values, uf_error *error);
uf_status array_load_sparse(Array *array, ArrayAxis axis, Arena *arena, SparseLines *lines, uf_error *error);

#endif

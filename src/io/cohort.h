/* A user's samples for classification, with their labels and names. docs/gene-selection.md has the rules. */
#ifndef IO_COHORT_H
#define IO_COHORT_H

#include "classify/dataset.h"
#include "io/arrays/labels.h"

enum { MAX_COHORT_SIDE = 10000000 };

typedef struct CohortFiles {
    const char *data;
    const char *labels; /* a file, or NULL */
    const char *column; /* of the data, which holds the labels if that file does not exist */
} CohortFiles;

typedef struct Cohort {
    Arena arena;
    Array array;
    ArrayAxis axis;           /* of the samples */
    Labels labels;            /* none if the count is 0 */
    const char *label_column; /* its heading or number, if they are in the table */
} Cohort;

/* Opens the data, and the labels if the files name any. Close the cohort whatever this returns. */
uf_status cohort_open(Cohort *cohort, CohortFiles files, uf_error *error);
void cohort_close(Cohort *cohort);

/* Opens a table with its labels in this column. */
uf_status cohort_open_column(Cohort *cohort, const char *data, const char *column, uf_error *error);

/* Looks for the labels in the data's own file. */
uf_status cohort_find_labels(Cohort *cohort, const char *data, uf_error *error);

/* Sets the axis to the one that the labels fit; `stated` settles a doubt. */
uf_status cohort_orient(Cohort *cohort, ArrayAxis stated, uf_error *error);

/* Leaves one label for each sample, in the samples' order. */
uf_status cohort_join(Cohort *cohort, uf_error *error);

/* Reads the values, but sets no classes. */
uf_status cohort_load(Cohort *cohort, Arena *arena, Dataset *data, uf_error *error);

/* Of joined labels. The positive class is the greater number, or else the later word. */
uf_status cohort_classes(Cohort *cohort, Dataset *data, uf_error *error);

/* These may be NULL. */
static inline const char **sample_names(const Array *array, ArrayAxis axis) {
    return axis == AXIS_ROWS ? array->row_names : array->column_names;
}

const char **feature_names(const Array *array, ArrayAxis axis);

#endif

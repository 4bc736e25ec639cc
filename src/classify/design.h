/* The working copy of a dataset: one float32 column for each feature that varies and repeats no earlier one,
 * with the samples in the folds' order. Columns are shifted and scaled into [-1, 1] first, so that no choice
 * of units costs precision. No label is read, and standardising undoes the shift and the scale. */
#ifndef CLASSIFY_DESIGN_H
#define CLASSIFY_DESIGN_H

#include "classify/folds.h"
#include "kernels/kernels.h"

/* stored = (value - pivot) / span */
typedef struct Origin {
    int feature;
    double pivot, span;
} Origin;

typedef struct Design {
    int samples, columns;
    Origin *origin; /* (columns) */
    size_t *start;  /* (columns + 1): of each column in values and rows */
    float *values;  /* if dense, each column is padded like a row of a Matrix */
    int *rows;      /* ascending within a column; NULL if dense */
    const Kernels *kernels;
} Design;

uf_status design_make(Arena *arena, const Dataset *data, const Folds *folds, Design *design, uf_error *error);

/* A column with its zeros (samples). A sparse one is spread out in `scratch`. */
const float *design_column(const Design *design, int column, float *scratch);

/* products (count, columns) = vectors (count, samples) times the design. */
void design_multiply(const Design *design, Matrix vectors, Matrix products);

#endif

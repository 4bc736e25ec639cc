/* Labelled samples, and the sparse linear model that is fitted to them. */
#ifndef CLASSIFY_DATASET_H
#define CLASSIFY_DATASET_H

#include "base/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <unfold/grasp.h>

/* A view of the caller's arrays. Dense: entry (i, j) is values[i sample_stride + j feature_stride].
 * Sparse, if row_start is set: sample i has entries row_start[i] .. row_start[i + 1] of values and of
 * feature, where they ascend. */
typedef struct Dataset {
    int samples, features;
    const double *values;
    size_t sample_stride, feature_stride;
    const size_t *row_start;
    const int *feature;
    const bool *positive;       /* (samples) */
    const char *class_names[2]; /* negative, positive: for messages, and optional */
} Dataset;

/* margin = intercept + weights . sample, in the data's own units. */
typedef struct LinearModel {
    uf_sparse weights;
    double intercept;
} LinearModel;

/* Adds the indices and the values of the weights as two arrays. */
void weights_record(const uf_sparse *weights, const char *indices, const char *values, Record *record);

/* Refuses empty data, values that are not finite and sparse rows out of order. */
uf_status dataset_check(const Dataset *data, uf_error *error);

/* Compares two samples' values as words in a dictionary: negative, zero or positive. */
int dataset_compare(const Dataset *data, int first, int second);

/* Fills margins (samples), and reads no labels. A margin above 0 predicts the positive class. */
void dataset_margins(const Dataset *data, const LinearModel *model, double *margins);

#endif

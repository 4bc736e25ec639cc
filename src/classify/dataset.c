#include "classify/dataset.h"

#include "base/error.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

void weights_record(const uf_sparse *weights, const char *indices, const char *values, Record *record) {
    int64_t *index = record_array(record, indices, FIELD_INT64, VECTOR(weights->count));
    for (int k = 0; index && k < weights->count; k++)
        index[k] = weights->index[k];
    record_copy(record, values, FIELD_FLOAT64, VECTOR(weights->count), weights->value);
}

static int compare_indices(const void *first, const void *second) {
    return *(const int *)first - *(const int *)second;
}

static double entry(const Dataset *data, int sample, int feature) {
    if (!data->row_start)
        return data->values[sample * data->sample_stride + feature * data->feature_stride];
    size_t start = data->row_start[sample], count = data->row_start[sample + 1] - start;
    const int *found = bsearch(&feature, data->feature + start, count, sizeof feature, compare_indices);
    return found ? data->values[found - data->feature] : 0;
}

static uf_status not_finite(int sample, int feature, uf_error *error) {
    return BAD_INPUT(error, "sample %d has a missing or infinite value for feature %d (counting from 1)",
                     sample + 1, feature + 1);
}

static uf_status check_sparse(const Dataset *data, uf_error *error) {
    for (int i = 0; i < data->samples; i++)
        for (size_t k = data->row_start[i]; k < data->row_start[i + 1]; k++) {
            int previous = k > data->row_start[i] ? data->feature[k - 1] : -1;
            if (data->feature[k] <= previous || data->feature[k] >= data->features)
                return BAD_INPUT(error, "sample %d lists feature index %d out of order or out of range",
                                 i + 1, data->feature[k]);
            if (!isfinite(data->values[k]))
                return not_finite(i, data->feature[k], error);
        }
    return UF_OK;
}

static uf_status check_dense(const Dataset *data, uf_error *error) {
    bool by_sample = data->feature_stride <= data->sample_stride; /* walk in the order of memory */
    int lines = by_sample ? data->samples : data->features,
        length = by_sample ? data->features : data->samples;
    for (int line = 0; line < lines; line++)
        for (int k = 0; k < length; k++) {
            int sample = by_sample ? line : k, feature = by_sample ? k : line;
            if (!isfinite(entry(data, sample, feature)))
                return not_finite(sample, feature, error);
        }
    return UF_OK;
}

uf_status dataset_check(const Dataset *data, uf_error *error) {
    if (data->samples < 1 || data->features < 1)
        return BAD_INPUT(error, "the data is empty: %d samples of %d features", data->samples,
                         data->features);
    return data->row_start ? check_sparse(data, error) : check_dense(data, error);
}

static int compare_sparse(const Dataset *data, int first, int second) {
    size_t a = data->row_start[first], a_end = data->row_start[first + 1];
    size_t b = data->row_start[second], b_end = data->row_start[second + 1];
    while (a < a_end || b < b_end) {
        int a_feature = a < a_end ? data->feature[a] : INT_MAX;
        int b_feature = b < b_end ? data->feature[b] : INT_MAX;
        double a_value = a_feature <= b_feature ? data->values[a++] : 0;
        double b_value = b_feature <= a_feature ? data->values[b++] : 0;
        if (a_value != b_value)
            return a_value < b_value ? -1 : 1;
    }
    return 0;
}

int dataset_compare(const Dataset *data, int first, int second) {
    if (data->row_start)
        return compare_sparse(data, first, second);
    for (int j = 0; j < data->features; j++) {
        double a = entry(data, first, j), b = entry(data, second, j);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

void dataset_margins(const Dataset *data, const LinearModel *model, double *margins) {
    for (int i = 0; i < data->samples; i++) {
        margins[i] = model->intercept;
        for (int k = 0; k < model->weights.count; k++)
            margins[i] += model->weights.value[k] * entry(data, i, model->weights.index[k]);
    }
}

#include "classify/design.h"

#include "base/common.h"
#include "base/error.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 32 }; /* features transposed at a time */

enum { PANEL = 96 }; /* columns fetched at a time, in the order of memory: the kernel reads them in strides */

typedef struct Builder {
    Design *design;
    int *table; /* open addressing by contents: a column's number plus 1, or 0 */
    size_t slots;
} Builder;

/* The pivot is the value nearest zero: it removes an offset, keeps zeros zero and ignores large outliers. */
static Origin find_origin(int feature, const double *values, size_t count, bool has_zeros) {
    double nearest = has_zeros ? 0 : values[0], low = nearest, high = nearest;
    for (size_t k = 0; k < count; k++) {
        nearest = fabs(values[k]) < fabs(nearest) ? values[k] : nearest;
        low = MIN(low, values[k]);
        high = MAX(high, values[k]);
    }
    double pivot = low < 0 && high > 0 ? 0 : nearest;
    return (Origin){feature, pivot, MAX(high - pivot, pivot - low)};
}

static bool columns_equal(const Design *design, int first, int second) {
    size_t a = design->start[first], b = design->start[second], count = design->start[first + 1] - a;
    if (count != design->start[second + 1] - b)
        return false;
    for (size_t k = 0; k < count; k++)
        if (design->values[a + k] != design->values[b + k] ||
            (design->rows && design->rows[a + k] != design->rows[b + k]))
            return false;
    return true;
}

static size_t column_hash(const Design *design, int column) {
    uint64_t hash = 0;
    for (size_t start = design->start[column], k = start; k < design->start[column + 1]; k++) {
        uint32_t bits = 0, row = design->rows ? (uint32_t)design->rows[k] : (uint32_t)(k - start);
        memcpy(&bits, &design->values[k], sizeof bits);
        uint64_t mixed = ((uint64_t)row << 32 | (uint32_t)(bits << 1)) * 0x9E3779B97F4A7C15U;
        hash += mixed ^ mixed >> 29;
    }
    return hash;
}

/* Appends a feature, unless it is constant or a repeat. `rows` is NULL for a dense one. */
static void add_feature(Builder *builder, int feature, const double *values, const int *rows, size_t count) {
    Design *design = builder->design;
    Origin origin = find_origin(feature, values, count, count < (size_t)design->samples);
    if (origin.span < DBL_MIN)
        return;
    int column = design->columns;
    size_t start = design->start[column];
    for (size_t k = 0; k < count; k++)
        design->values[start + k] = (float)((values[k] - origin.pivot) / origin.span);
    if (rows)
        memcpy(design->rows + start, rows, sizeof *rows * count);
    design->start[column + 1] = start + (rows ? count : (size_t)matrix_stride(design->samples));
    size_t slot = column_hash(design, column) % builder->slots;
    for (; builder->table[slot]; slot = (slot + 1) % builder->slots)
        if (columns_equal(design, builder->table[slot] - 1, column))
            return;
    design->origin[column] = origin;
    builder->table[slot] = ++design->columns;
}

static void add_dense(Builder *builder, Arena *scratch, const Dataset *data, const int *order) {
    size_t samples = data->samples;
    double *block = ARENA_NEW(scratch, double, MIN(BLOCK, data->features) * samples);
    for (int first = 0; block && first < data->features; first += BLOCK) {
        int width = MIN(BLOCK, data->features - first);
        for (size_t i = 0; i < samples; i++) {
            const double *from = data->values + order[i] * data->sample_stride + first * data->feature_stride;
            for (int j = 0; j < width; j++)
                block[j * samples + i] = from[j * data->feature_stride];
        }
        for (int j = 0; j < width; j++)
            add_feature(builder, first + j, block + j * samples, NULL, samples);
    }
}

static void add_sparse(Builder *builder, Arena *scratch, const Dataset *data, const int *order) {
    size_t entries = data->row_start[data->samples];
    size_t *next = ARENA_NEW(scratch, size_t, (size_t)data->features + 1);
    double *values = ARENA_NEW(scratch, double, entries);
    int *rows = ARENA_NEW(scratch, int, entries);
    if (scratch->failed)
        return;
    for (size_t k = data->row_start[0]; k < entries; k++)
        next[data->feature[k] + 1] += data->values[k] != 0;
    for (int j = 0; j < data->features; j++)
        next[j + 1] += next[j];
    for (int i = 0; i < data->samples; i++)
        for (size_t k = data->row_start[order[i]]; k < data->row_start[order[i] + 1]; k++)
            if (data->values[k] != 0) {
                size_t to = next[data->feature[k]]++;
                values[to] = data->values[k];
                rows[to] = i;
            }
    size_t start = 0;
    for (int j = 0; j < data->features; start = next[j++])
        add_feature(builder, j, values + start, rows + start, next[j] - start);
}

uf_status design_make(Arena *arena, const Dataset *data, const Folds *folds, Design *design,
                      uf_error *error) {
    size_t entries = data->row_start ? data->row_start[data->samples]
                                     : (size_t)matrix_stride(data->samples) * data->features;
    size_t most = MIN((size_t)data->features, entries);
    *design = (Design){.samples = data->samples,
                       .origin = ARENA_NEW(arena, Origin, most),
                       .start = ARENA_NEW(arena, size_t, most + 1),
                       .values = ARENA_NEW(arena, float, entries),
                       .rows = data->row_start ? ARENA_NEW(arena, int, entries) : NULL};
    Arena scratch = {0};
    Builder builder = {.design = design, .slots = 2 * most + 1};
    builder.table = ARENA_NEW(&scratch, int, builder.slots);
    if (!arena->failed && !scratch.failed)
        (data->row_start ? add_sparse : add_dense)(&builder, &scratch, data, folds->order);
    bool failed = arena->failed || scratch.failed;
    arena_free(&scratch);
    if (failed)
        return OUT_OF_MEMORY(error);
    if (design->columns == 0)
        return BAD_INPUT(error, "each of the %d features has the same value in every sample", data->features);
    return kernels_choose(&design->kernels, error);
}

const float *design_column(const Design *design, int column, float *scratch) {
    if (!design->rows)
        return design->values + design->start[column];
    memset(scratch, 0, sizeof *scratch * design->samples);
    for (size_t k = design->start[column]; k < design->start[column + 1]; k++)
        scratch[design->rows[k]] = design->values[k];
    return scratch;
}

static void multiply_sparse(const Design *design, Matrix vectors, Matrix products) {
    for (int j = 0; j < design->columns; j++)
        for (int v = 0; v < vectors.rows; v++) {
            double sum = 0;
            for (size_t k = design->start[j]; k < design->start[j + 1]; k++)
                sum += (double)design->values[k] * matrix_row(vectors, v)[design->rows[k]];
            matrix_row(products, v)[j] = (float)sum;
        }
}

/* BLAS would spend longer on repacking the design than on multiplying by it. */
void design_multiply(const Design *design, Matrix vectors, Matrix products) {
    if (design->rows) {
        multiply_sparse(design, vectors, products);
        return;
    }
    Matrix columns = {design->values, design->columns, design->samples, matrix_stride(design->samples)};
    for (int j = 0; j < design->columns; j += PANEL) {
        Matrix panel = matrix_slice(columns, j, MIN(PANEL, design->columns - j));
        Matrix part = {products.data + j, products.rows, panel.rows, products.stride};
        for (size_t k = 0; k < matrix_floats(panel); k += ROW_ALIGNMENT)
            __builtin_prefetch(panel.data + k, 0, 2);
        for (int first = 0; first < vectors.rows; first += TILE_ROWS) {
            int count = MIN(TILE_ROWS, vectors.rows - first);
            design->kernels->dense_product(matrix_slice(vectors, first, count), panel, 1,
                                           matrix_slice(part, first, count));
        }
    }
}

#include "kernels/matrix.h"

#include "base/elementary.h"

#include <cblas.h>
#include <string.h>

Matrix matrix_new(Arena *arena, int rows, int columns) {
    Matrix matrix = {NULL, rows, columns, matrix_stride(columns)};
    matrix.data = ARENA_NEW(arena, float, matrix_floats(matrix));
    return matrix;
}

void matrix_clear(Matrix matrix) {
    memset(matrix.data, 0, sizeof(float) * matrix_floats(matrix));
}

WIDE_LOOPS void matrix_scale(Matrix from, float factor, Matrix to) {
    for (int i = 0; i < from.rows; i++) {
        const float *source = matrix_row(from, i);
        float *target = matrix_row(to, i);
        for (int j = 0; j < from.columns; j++)
            target[j] = factor * source[j];
    }
}

WIDE_LOOPS void matrix_scale_columns(Matrix from, const float *scales, float factor, Matrix to) {
    for (int i = 0; i < from.rows; i++) {
        const float *source = matrix_row(from, i);
        float *target = matrix_row(to, i);
        for (int j = 0; j < from.columns; j++)
            target[j] = factor * scales[j] * source[j];
    }
}

void matrix_multiply(Matrix a, bool transpose_a, Matrix b, bool transpose_b, float factor, float keep,
                     Matrix to) {
    cblas_sgemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
                transpose_b ? CblasTrans : CblasNoTrans, to.rows, to.columns,
                transpose_a ? a.rows : a.columns, factor, a.data, a.stride, b.data, b.stride, keep, to.data,
                to.stride);
}

void matrix_transpose(Matrix from, Matrix to) {
    for (int first = 0; first < from.rows; first += ROW_ALIGNMENT)
        for (int j = 0; j < from.columns; j++)
            for (int i = first; i < MIN(from.rows, first + ROW_ALIGNMENT); i++)
                matrix_row(to, j)[i] = matrix_row(from, i)[j];
}

WIDE_LOOPS void row_add(const float *restrict from, float factor, int count, float *restrict to) {
    for (int j = 0; j < count; j++)
        to[j] += factor * from[j];
}

void matrix_unpack(const float *from, Matrix to) {
    for (int i = 0; i < to.rows; i++)
        memcpy(matrix_row(to, i), from + (size_t)i * to.columns, sizeof(float) * to.columns);
}

Sparse sparse_new(Arena *arena, int rows, int columns) {
    return (Sparse){ARENA_NEW(arena, int, rows + 2), ARENA_NEW(arena, int, sparse_capacity(rows, columns)),
                    ARENA_NEW(arena, float, sparse_capacity(rows, columns)), rows, columns};
}

void sparse_scatter(Sparse sparse, float factor, Matrix to) {
    for (int b = 0; b < sparse.rows; b++) {
        float *row = matrix_row(to, b);
        for (int e = sparse.start[b], end = sparse.start[b + 1]; e < end; e++)
            row[sparse.index[e]] += factor * sparse.value[e];
    }
}

void sparse_expand(Sparse sparse, Matrix to) {
    matrix_clear(matrix_slice(to, 0, sparse.rows));
    sparse_scatter(sparse, 1, to);
}

void sparse_gather(Matrix from, Sparse sparse) {
    for (int b = 0; b < sparse.rows; b++) {
        const float *row = matrix_row(from, b);
        for (int e = sparse.start[b], end = sparse.start[b + 1]; e < end; e++)
            sparse.value[e] += row[sparse.index[e]];
    }
}

/* A counting sort. Counts go two places on, so that filling advances each offset to its final value. */
Sparse sparse_transpose(Sparse sparse, Sparse storage) {
    int *next = storage.start + 1;
    memset(storage.start, 0, sizeof(int) * (sparse.columns + 2));
    for (int e = 0, count = sparse_count(sparse); e < count; e++)
        next[sparse.index[e] + 1]++;
    for (int j = 1; j < sparse.columns; j++)
        next[j] += next[j - 1];
    for (int b = 0; b < sparse.rows; b++)
        for (int e = sparse.start[b], end = sparse.start[b + 1]; e < end; e++) {
            int place = next[sparse.index[e]]++;
            storage.index[place] = b;
            storage.value[place] = sparse.value[e];
        }
    storage.rows = sparse.columns;
    storage.columns = sparse.rows;
    return storage;
}

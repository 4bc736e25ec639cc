/* The two layouts that the kernels work on. A batch holds one sample a row. */
#ifndef KERNELS_MATRIX_H
#define KERNELS_MATRIX_H

#include "base/arena.h"
#include "base/common.h"

enum {
    ROW_ALIGNMENT = 16, /* floats in a cache line, and in the widest vector */
    TILE_ROWS = 64,     /* samples that pass through a layer together */
};

/* Rows start on cache lines and are padded with zeros, which kernels read and keep. */
typedef struct Matrix {
    float *data;
    int rows, columns, stride;
} Matrix;

/* Row b holds value[e] in column index[e], for start[b] <= e < start[b + 1]; columns ascend. */
typedef struct Sparse {
    int *start, *index;
    float *value;
    int rows, columns;
} Sparse;

/* An odd number of cache lines, so that a panel of columns spreads over every cache set. */
static inline int matrix_stride(int columns) {
    return round_up(columns, ROW_ALIGNMENT) | ROW_ALIGNMENT;
}

static inline float *matrix_row(Matrix matrix, int row) {
    return matrix.data + (size_t)row * matrix.stride;
}

static inline Matrix matrix_slice(Matrix matrix, int first, int rows) {
    return (Matrix){matrix_row(matrix, first), rows, matrix.columns, matrix.stride};
}

static inline size_t matrix_floats(Matrix matrix) {
    return (size_t)matrix.rows * matrix.stride;
}

Matrix matrix_new(Arena *arena, int rows, int columns);
void matrix_clear(Matrix matrix);
void matrix_scale(Matrix from, float factor, Matrix to);
void matrix_transpose(Matrix from, Matrix to);

/* to[i][j] = factor scales[j] from[i][j] */
void matrix_scale_columns(Matrix from, const float *scales, float factor, Matrix to);

/* to = factor a b + keep to, by BLAS, with either operand transposed first */
void matrix_multiply(Matrix a, bool transpose_a, Matrix b, bool transpose_b, float factor, float keep,
                     Matrix to);

/* to += factor from */
void row_add(const float *from, float factor, int count, float *to);

/* From a C array without padding. */
void matrix_unpack(const float *from, Matrix to);

/* Floats that hold any pattern of this shape, and a vector's overrun. */
static inline size_t sparse_capacity(int rows, int columns) {
    return (size_t)rows * columns + ROW_ALIGNMENT;
}

static inline int sparse_count(Sparse sparse) {
    return sparse.start[sparse.rows];
}

/* The same pattern with other values. */
static inline Sparse sparse_with(Sparse sparse, float *value) {
    sparse.value = value;
    return sparse;
}

Sparse sparse_new(Arena *arena, int rows, int columns);

/* to += factor sparse */
void sparse_scatter(Sparse sparse, float factor, Matrix to);

/* to = sparse */
void sparse_expand(Sparse sparse, Matrix to);

/* sparse += from, on its own pattern */
void sparse_gather(Matrix from, Sparse sparse);

/* Fills the arrays of `storage` and returns the transpose. */
Sparse sparse_transpose(Sparse sparse, Sparse storage);

#endif

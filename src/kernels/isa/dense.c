/* out = in weights^T for one tile of samples. BLAS would repack the weights on every call, which at 64
 * samples costs a fifth of the product. Here the samples lie along the lanes and the weights are read in
 * place. */
#include "kernels/isa/vector.h"

#include <string.h>

enum {
    SAMPLES = 2 * LANES, /* the register tile is OUTPUTS x SAMPLES */
    OUTPUTS = 6,
    BLOCK = 2 * OUTPUTS, /* outputs written together: whole quads */
    DEPTH = 256,         /* inputs packed at a time */
    FEW_SAMPLES = 6,     /* below this, dot products waste less than empty lanes */
};

typedef float Packed[TILE_ROWS / SAMPLES][DEPTH][SAMPLES];

static void pack(Matrix in, int first, int depth, Packed packed) {
    for (int b = 0; b < round_up(in.rows, SAMPLES); b += 4) {
        const float *rows[4];
        UNROLL
        for (int q = 0; q < 4; q++)
            rows[q] = matrix_row(in, MIN(b + q, in.rows - 1)) + first;
        for (int i = 0; i < depth; i += 4) {
            Quad quads[4];
            UNROLL
            for (int q = 0; q < 4; q++)
                quads[q] = *(const Quad *)(rows[q] + i);
            transpose_quads(quads);
            UNROLL
            for (int q = 0; q < 4; q++)
                *(Quad *)&packed[b / SAMPLES][i + q][b % SAMPLES] = quads[q];
        }
    }
}

/* Each step also asks for a little of `ahead`, the weights that come next. */
TILE void multiply(const float *samples, const float *const rows[OUTPUTS], int depth, const float *ahead,
                   int pace, float *result) {
    Vector sum[OUTPUTS][2] = {0};
    for (int i = 0; i < depth; i++, ahead += pace) {
        __builtin_prefetch(ahead, 0, 2);
        Vector left = load(samples + i * SAMPLES), right = load(samples + i * SAMPLES + LANES);
        UNROLL
        for (int j = 0; j < OUTPUTS; j++) {
            sum[j][0] += rows[j][i] * left;
            sum[j][1] += rows[j][i] * right;
        }
    }
    UNROLL
    for (int j = 0; j < OUTPUTS; j++) {
        store(result + j * TILE_ROWS, sum[j][0]);
        store(result + j * TILE_ROWS + LANES, sum[j][1]);
    }
}

static void unpack(float block[BLOCK][TILE_ROWS], int first, float factor, bool add, Matrix out) {
    int outputs = MIN(BLOCK, out.columns - first);
    for (int j = outputs; j < BLOCK; j++)
        memset(block[j], 0, sizeof block[j]);
    for (int b = 0; b < out.rows; b += 4)
        for (int j = 0; j < outputs; j += 4) {
            Quad quads[4];
            UNROLL
            for (int q = 0; q < 4; q++)
                quads[q] = factor * *(const Quad *)&block[j + q][b];
            transpose_quads(quads);
            UNROLL
            for (int q = 0; q < 4; q++)
                if (b + q < out.rows) {
                    Quad *target = (Quad *)(matrix_row(out, b + q) + first + j);
                    if (add)
                        quads[q] += *target;
                    *target = quads[q];
                }
        }
}

/* The products of one row with four others. */
TILE Quad four_dots(const float *row, const float *const others[4], int width) {
    Vector sums[4] = {0};
    for (int i = 0; i < width; i += LANES)
        UNROLL
    for (int q = 0; q < 4; q++)
        sums[q] += load(row + i) * load(others[q] + i);
    return four_totals(sums);
}

static void multiply_by_dots(Matrix in, Matrix weights, float factor, Matrix out) {
    for (int j = 0; j < weights.rows; j += 4) {
        const float *rows[4];
        UNROLL
        for (int q = 0; q < 4; q++)
            rows[q] = matrix_row(weights, MIN(j + q, weights.rows - 1));
        for (int b = 0; b < in.rows; b++) {
            Quad dots = factor * four_dots(matrix_row(in, b), rows, round_up(in.columns, LANES));
            UNROLL
            for (int q = 0; q < 4; q++)
                matrix_row(out, b)[j + q] = j + q < weights.rows ? dots[q] : 0;
        }
    }
}

void KERNEL(dense_product)(Matrix in, Matrix weights, float factor, Matrix out) {
    if (in.rows < FEW_SAMPLES) {
        multiply_by_dots(in, weights, factor, out);
        return;
    }
    _Alignas(64) Packed packed;
    _Alignas(64) float block[BLOCK][TILE_ROWS];
    int groups = round_up(in.rows, SAMPLES) / SAMPLES, passes = round_up(in.columns, DEPTH) / DEPTH;
    int share = round_up((in.columns + passes - 1) / passes, ROW_ALIGNMENT);
    int rows_ahead = (OUTPUTS + groups - 1) / groups, pace = passes == 1 ? rows_ahead : 0;
    out.rows = in.rows;
    for (int first = 0; first < in.columns; first += share) {
        int depth = MIN(share, in.columns - first);
        pack(in, first, depth, packed);
        for (int j = 0; j < weights.rows; j += BLOCK) {
            for (int half = 0; half < BLOCK; half += OUTPUTS) {
                const float *rows[OUTPUTS];
                UNROLL
                for (int q = 0; q < OUTPUTS; q++) {
                    rows[q] = matrix_row(weights, MIN(j + half + q, weights.rows - 1)) + first;
                }
                for (int g = 0; g < groups; g++) {
                    int next = MIN(j + half + BLOCK + g * rows_ahead, weights.rows - 1);
                    multiply(packed[g][0], rows, depth, matrix_row(weights, next) + first, pace,
                             &block[half][g * SAMPLES]);
                }
            }
            unpack(block, j, factor, first > 0, out);
        }
    }
}

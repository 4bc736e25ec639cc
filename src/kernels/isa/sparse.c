/* Products with a sparse batch. Both walk the weights a panel of columns at a time, so that the panel stays
 * in cache while every sample picks its rows from it. */
#include "kernels/isa/vector.h"

enum { PANEL_VECTORS = 8, DOT_PANEL = 128 };

/* Asks for this sample's share of the next panel. */
TILE void prefetch_panel(Matrix weights, int column, int width, int first_row, int rows) {
    if (column >= weights.columns)
        return;
    for (int j = first_row; j < MIN(first_row + rows, weights.rows); j++)
        UNROLL
    for (int i = 0; i < width; i += ROW_ALIGNMENT) {
        __builtin_prefetch(matrix_row(weights, j) + column + i, 0, 2);
    }
}

TILE void multiply_panel(Sparse in, Matrix weights, float factor, Matrix base, Matrix out, int column,
                         const int vectors) {
    const float *panel = weights.data + column;
    int share = in.rows == TILE_ROWS ? weights.rows / TILE_ROWS + 1 : 0;
    for (int b = 0; b < in.rows; b++) {
        prefetch_panel(weights, column + vectors * LANES, vectors * LANES, b * share, share);
        Vector sum[PANEL_VECTORS] = {0};
        for (int e = in.start[b], end = in.start[b + 1]; e < end; e++) {
            const float *row = panel + (size_t)in.index[e] * weights.stride;
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[v] += in.value[e] * load(row + v * LANES);
        }
        UNROLL
        for (int v = 0; v < vectors; v++) {
            Vector start = {0};
            if (base.data)
                start = load(matrix_row(base, b) + column + v * LANES);
            store(matrix_row(out, b) + column + v * LANES, start + factor * sum[v]);
        }
    }
}

void KERNEL(sparse_product)(Sparse in, Matrix weights, float factor, Matrix base, Matrix out) {
    int column = 0, width = round_up(weights.columns, ROW_ALIGNMENT);
    for (; column + PANEL_VECTORS * LANES <= width; column += PANEL_VECTORS * LANES)
        multiply_panel(in, weights, factor, base, out, column, PANEL_VECTORS);
    UNROLL
    for (int vectors = PANEL_VECTORS / 2; vectors > 0; vectors /= 2) {
        if (column + vectors * LANES <= width) {
            multiply_panel(in, weights, factor, base, out, column, vectors);
            column += vectors * LANES;
        }
    }
}

void KERNEL(sampled_product)(Matrix in, Matrix weights, float factor, Sparse out) {
    int share = out.rows == TILE_ROWS ? weights.rows / TILE_ROWS + 1 : 0;
    for (int column = 0; column < in.columns; column += DOT_PANEL) {
        int width = round_up(MIN(DOT_PANEL, in.columns - column), LANES);
        for (int b = 0; b < out.rows; b++) {
            prefetch_panel(weights, column + DOT_PANEL, DOT_PANEL, b * share, share);
            for (int e = out.start[b], end = out.start[b + 1]; e < end; e += 4) {
                const float *rows[4];
                UNROLL
                for (int q = 0; q < 4; q++) {
                    rows[q] = matrix_row(weights, out.index[MIN(e + q, end - 1)]) + column;
                }
                Quad dots = factor * four_dots(matrix_row(in, b) + column, rows, width);
                if (e + 4 <= end)
                    *(Quad *)(out.value + e) += dots;
                else
                    for (int q = 0; e + q < end; q++)
                        out.value[e + q] += dots[q];
            }
        }
    }
}

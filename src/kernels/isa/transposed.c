/* The backward pass of v = x W for a sparse x. Both of its products need row b of g_v for each non-zero
 * x[b][j], so going by the columns of x, one load feeds two multiply-adds. */
#include "kernels/isa/vector.h"

#include <string.h>

enum { PANEL_VECTORS = 6 }; /* of a row of W and of its gradient, in registers */

/* Column j of x, and row j of the matrices. */
typedef struct Column {
    int count;
    const float *x, *g_v[TILE_ROWS]; /* for each non-zero */
    Vector dots[TILE_ROWS];
    const float *weights;
    float *gradient;
} Column;

TILE void run_panel(Column *restrict column, int first, const int vectors) {
    const float *weights = column->weights + first, *x = column->x;
    float *gradient = column->gradient + first;
    Vector w[PANEL_VECTORS], sum[PANEL_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        w[v] = load(weights + v * LANES);
        sum[v] = load(gradient + v * LANES);
    }
    for (int e = 0, count = column->count; e < count; e++) {
        const float *row = column->g_v[e] + first;
        Vector dot = column->dots[e];
        float value = x[e];
        UNROLL
        for (int v = 0; v < vectors; v++) {
            Vector g = *(const volatile Vector *)(row + v * LANES); /* or GCC loads it twice */
            sum[v] += value * g;
            dot += w[v] * g;
        }
        column->dots[e] = dot;
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        store(gradient + v * LANES, sum[v]);
}

void KERNEL(product_backward)(Sparse columns, Matrix g_v, Matrix weights, Matrix gradient, Sparse g_x) {
    _Alignas(64) Column column;
    int next[TILE_ROWS], width = round_up(weights.columns, LANES);
    memcpy(next, g_x.start, sizeof(int) * g_x.rows);
    for (int j = 0; j < columns.rows; j++) {
        const int *samples = columns.index + columns.start[j];
        column.count = columns.start[j + 1] - columns.start[j];
        column.x = columns.value + columns.start[j];
        column.weights = matrix_row(weights, j);
        column.gradient = matrix_row(gradient, j);
        for (int e = 0; e < column.count; e++) {
            column.g_v[e] = matrix_row(g_v, samples[e]);
            column.dots[e] = (Vector){0};
        }
        int first = 0;
        for (; first + PANEL_VECTORS * LANES <= width; first += PANEL_VECTORS * LANES)
            run_panel(&column, first, PANEL_VECTORS);
        UNROLL
        for (int vectors = 4; vectors > 0; vectors /= 2)
            if (first + vectors * LANES <= width) {
                run_panel(&column, first, vectors);
                first += vectors * LANES;
            }
        for (int e = 0; e < column.count; e++)
            g_x.value[next[samples[e]]++] += total(column.dots[e]);
    }
}

#include "greedy/batch.h"

#include <math.h>
#include <string.h>

struct GreedyBatch {
    SignalFit fit;
    Pursuit pursuit;
    Matrix y;        /* (signals, m), each over its unit */
    Matrix gradient; /* (1, n) */
    double *unit;    /* (capacity) */
    Run *runs;       /* (capacity) */
};

/* Copies a vector, scaled to unit length unless it is zero, and returns the divisor. */
static double normalise(const float *from, int count, float *to) {
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (double)from[i] * from[i];
    double length = squares > 0 ? sqrt(squares) : 1;
    for (int i = 0; i < count; i++)
        to[i] = (float)(from[i] / length);
    return length;
}

GreedyBatch *greedy_batch_new(Arena *arena, const Kernels *kernels, Matrix columns, Link link,
                              uf_grasp_options options, int capacity) {
    GreedyBatch *batch = ARENA_NEW(arena, GreedyBatch, 1);
    if (!batch)
        return NULL;
    batch->fit = signal_fit_new(arena, kernels, columns, link);
    batch->pursuit = pursuit_new(arena, signal_fit_objective(&batch->fit), options);
    batch->y = matrix_new(arena, capacity, columns.columns);
    batch->gradient = matrix_new(arena, 1, columns.rows);
    batch->unit = ARENA_NEW(arena, double, capacity);
    batch->runs = ARENA_NEW(arena, Run, capacity);
    for (int b = 0; b < capacity && !arena->failed; b++)
        batch->runs[b] = run_new(arena, &batch->pursuit);
    return arena->failed ? NULL : batch;
}

void greedy_batch_start(GreedyBatch *batch, Matrix y) {
    batch->y.rows = y.rows;
    for (int b = 0; b < y.rows; b++) {
        float *own = matrix_row(batch->y, b);
        batch->unit[b] = 1;
        if (signal_fit_is_nonlinear(&batch->fit))
            memcpy(own, matrix_row(y, b), sizeof *own * y.columns);
        else
            batch->unit[b] = normalise(matrix_row(y, b), y.columns, own) / batch->fit.link.slope;
        signal_fit_take(&batch->fit, own);
        run_start(&batch->runs[b], &batch->pursuit, NULL, batch->fit.rounding);
    }
}

void greedy_batch_iterate(GreedyBatch *batch) {
    for (int b = 0; b < batch->y.rows; b++) {
        Run *run = &batch->runs[b];
        if (run->done)
            continue;
        signal_fit_take(&batch->fit, matrix_row(batch->y, b));
        signal_fit_gradient(&batch->fit, &run->x, batch->gradient);
        run_advance(run, &batch->pursuit, batch->gradient.data);
    }
}

void greedy_batch_estimates(const GreedyBatch *batch, Matrix x) {
    for (int b = 0; b < batch->y.rows; b++) {
        const uf_sparse *best = &batch->runs[b].best;
        float *row = matrix_row(x, b);
        memset(row, 0, sizeof *row * x.columns);
        for (int k = 0; k < best->count; k++)
            row[best->index[k]] = (float)(best->value[k] * batch->unit[b]);
    }
}

#include "greedy/batch.h"

#include <math.h>
#include <string.h>

struct GreedyBatch {
    SignalFit fit;
    Pursuit pursuit;
    Matrix y;        /* (signals, m), each over its unit */
    Matrix gradient; /* (1, n) */
    double *length;  /* (n): of the columns of A */
    double *unit;    /* (capacity) */
    Run *runs;       /* (capacity) */
};

/* Copies a strided vector, scaled to unit length unless it is zero, and returns the divisor. */
static double normalise(const float *from, size_t stride, int count, float *to) {
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += (double)from[i * stride] * from[i * stride];
    double length = squares > 0 ? sqrt(squares) : 1;
    for (int i = 0; i < count; i++)
        to[i] = (float)(from[i * stride] / length);
    return length;
}

static void allocate(Arena *arena, GreedyBatch *batch, const uf_grasp_options *options, int capacity) {
    Matrix columns = batch->fit.columns;
    batch->pursuit = pursuit_new(arena, signal_fit_objective(&batch->fit), *options);
    batch->y = matrix_new(arena, capacity, columns.columns);
    batch->gradient = matrix_new(arena, 1, columns.rows);
    batch->length = ARENA_NEW(arena, double, columns.rows);
    batch->unit = ARENA_NEW(arena, double, capacity);
    batch->runs = ARENA_NEW(arena, Run, capacity);
    for (int b = 0; b < capacity; b++) {
        Run run = run_new(arena, &batch->pursuit);
        if (batch->runs)
            batch->runs[b] = run;
    }
}

uf_status greedy_batch_create(Arena *arena, const Kernels *kernels, Matrix a, Response response,
                              const uf_grasp_options *options, int capacity, GreedyBatch **batch,
                              uf_error *error) {
    uf_status status = pursuit_check(options, a.columns, error);
    if (status != UF_OK)
        return status;
    GreedyBatch made = {.fit =
                            signal_fit_new(arena, kernels, matrix_new(arena, a.columns, a.rows), response)};
    allocate(arena, &made, options, capacity);
    *batch = ARENA_NEW(arena, GreedyBatch, 1);
    if (arena->failed)
        return OUT_OF_MEMORY(error);
    for (int j = 0; j < a.columns; j++)
        made.length[j] = normalise(a.data + j, a.stride, a.rows, matrix_row(made.fit.columns, j));
    made.y.rows = 0;
    made.pursuit.objective.context = &(*batch)->fit;
    **batch = made;
    return UF_OK;
}

void greedy_batch_start(GreedyBatch *batch, Matrix y) {
    batch->y.rows = y.rows;
    for (int b = 0; b < y.rows; b++) {
        float *own = matrix_row(batch->y, b);
        batch->unit[b] = 1;
        if (batch->fit.response.nonlinear)
            memcpy(own, matrix_row(y, b), sizeof *own * y.columns);
        else
            batch->unit[b] = normalise(matrix_row(y, b), 1, y.columns, own);
        signal_fit_take(&batch->fit, own);
        run_start(&batch->runs[b], &batch->pursuit, NULL, batch->fit.rounding);
    }
}

int greedy_batch_iterate(GreedyBatch *batch) {
    int running = 0;
    for (int b = 0; b < batch->y.rows; b++) {
        Run *run = &batch->runs[b];
        if (run->done)
            continue;
        signal_fit_take(&batch->fit, matrix_row(batch->y, b));
        signal_fit_gradient(&batch->fit, &run->x, batch->gradient);
        run_advance(run, &batch->pursuit, batch->gradient.data);
        running += !run->done;
    }
    return running;
}

void greedy_batch_estimates(const GreedyBatch *batch, Matrix x) {
    for (int b = 0; b < batch->y.rows; b++) {
        const uf_sparse *best = &batch->runs[b].best;
        float *row = matrix_row(x, b);
        memset(row, 0, sizeof *row * x.columns);
        for (int k = 0; k < best->count; k++)
            row[best->index[k]] = (float)(best->value[k] * batch->unit[b] / batch->length[best->index[k]]);
    }
}

/* GraSP on many signals y = f(A x) + noise with one matrix. With f(u) = u it is CoSaMP.
 * The columns are scaled to unit length inside, and no signal's result depends on the others. */
#ifndef GREEDY_BATCH_H
#define GREEDY_BATCH_H

#include "greedy/fit.h"

typedef struct GreedyBatch GreedyBatch;

/* For up to `capacity` signals at a time. Copies a (m, n), whose rows need no padding or alignment.
 * The batch lives in the arena; a counting arena learns its size, though the call then fails. */
uf_status greedy_batch_create(Arena *arena, const Kernels *kernels, Matrix a, Response response,
                              const uf_grasp_options *options, int capacity, GreedyBatch **batch,
                              uf_error *error);

/* Copies y (signals, m), which is finite, and starts every signal at x = 0. */
void greedy_batch_start(GreedyBatch *batch, Matrix y);

/* One iteration for each signal that has not ended. Returns how many go on after it. */
int greedy_batch_iterate(GreedyBatch *batch);

/* Fills x (signals, n) with each signal's best iterate so far. */
void greedy_batch_estimates(const GreedyBatch *batch, Matrix x);

#endif

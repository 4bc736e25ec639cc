/* GraSP on many signals y = f(A x) + noise with one matrix. With f(u) = u it is CoSaMP.
 * No signal's result depends on the others. */
#ifndef GREEDY_BATCH_H
#define GREEDY_BATCH_H

#include "greedy/fit.h"

typedef struct GreedyBatch GreedyBatch;

/* For up to `capacity` signals at a time. Borrows columns (n, m), which have about unit length.
 * NULL if the arena fails. */
GreedyBatch *greedy_batch_new(Arena *arena, const Kernels *kernels, Matrix columns, Link link,
                              uf_grasp_options options, int capacity);

/* Copies y (signals, m), which is finite, and starts every signal at x = 0. */
void greedy_batch_start(GreedyBatch *batch, Matrix y);

/* One iteration for each signal that has not ended. */
void greedy_batch_iterate(GreedyBatch *batch);

/* Fills x (signals, n) with each signal's best iterate so far. */
void greedy_batch_estimates(const GreedyBatch *batch, Matrix x);

#endif

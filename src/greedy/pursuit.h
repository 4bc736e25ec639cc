/* GraSP's loop, one iteration at a time. The caller brings each gradient, so that many runs can advance in
 * lockstep on one matrix product. */
#ifndef GREEDY_PURSUIT_H
#define GREEDY_PURSUIT_H

#include "greedy/point.h"
#include "settings/settings.h"

#include <stdint.h>

/* A cost, as the loop sees it: restricted to the coordinates that x lists. */
typedef struct Objective {
    int dimension;
    bool intercept;
    void *context;
    double (*value)(void *context, const uf_sparse *x);
    /* Moves x downhill and returns the cost there. If `rough`, the values will only be ranked and then
     * fitted again, so they need little precision. */
    double (*descend)(void *context, uf_grasp_step step, bool rough, uf_sparse *x);
} Objective;

/* The settings and scratch space that any number of runs share. */
typedef struct Pursuit {
    Objective objective;
    uf_grasp_options options;
    int capacity; /* the most coordinates that the objective is ever given */
    uf_sparse wide;
    float *size;
    int *places;
} Pursuit;

enum { SUPPORTS_REMEMBERED = 32 };

typedef struct Run {
    uf_sparse x, best;
    double cost, best_cost;
    double good_enough; /* a cost that ends the run */
    int iterations, stalled;
    bool done;
    uint64_t supports[SUPPORTS_REMEMBERED]; /* hashes of the latest */
} Run;

uf_grasp_options grasp_options_of(const Settings *settings);
uf_status pursuit_check(const uf_grasp_options *options, int dimension, uf_error *error);
Pursuit pursuit_new(Arena *arena, Objective objective, uf_grasp_options options);
Run run_new(Arena *arena, const Pursuit *pursuit);

/* Starts at `start`, which is within the sparsity, or at zero if that is NULL. */
void run_start(Run *run, const Pursuit *pursuit, const uf_sparse *start, double good_enough);

/* One iteration of a run that is not done. Of the gradient at run->x only the order of magnitudes counts. */
void run_advance(Run *run, Pursuit *pursuit, const float *gradient);

#endif

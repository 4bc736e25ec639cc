/* How good a finished network is. */
#ifndef STUDY_SCORES_H
#define STUDY_SCORES_H

#include "problem/problem.h"

typedef struct Scores {
    Arena arena;
    double validation_db, test_db, median_db;
    double *by_layer; /* (K): test NMSE in dB */
    double signal_seconds;
} Scores;

/* Asks `go_on` now and then, and returns UF_STOPPED if it says no. Free the arena whatever this returns. */
uf_status scores_measure(Scores *scores, const Network *network, const Problem *problem,
                         bool (*go_on)(void *context), void *context, uf_error *error);

/* Adds the result columns; for a network that diverged they are NaN. */
void scores_record(const Scores *scores, const Network *network, bool diverged, Record *row);

/* A fit of NMSE_k = max(a - rate k, floor), all in dB. */
typedef struct Convergence {
    double rate, floor; /* the floor is NaN if the layers end before it shows */
} Convergence;

Convergence convergence_fit(const double *by_layer, int layers);

#endif

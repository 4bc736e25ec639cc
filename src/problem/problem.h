/* A sensing matrix with its validation and test sets, and the source of its training samples.
 * The trials of one problem share all of it, so comparisons between them are paired. */
#ifndef PROBLEM_PROBLEM_H
#define PROBLEM_PROBLEM_H

#include "base/random.h"
#include "group/group.h"
#include "network/pass.h"

/* A set of the user's own samples. Its measurements have no data if they are to be simulated. */
typedef struct Recording {
    Samples samples; /* the whole file */
    const int *rows; /* (count): those that are in the set; NULL if all are */
    int count;       /* 0 if the set is synthetic */
} Recording;

static inline int recording_row(const Recording *recording, int sample) {
    return recording->rows ? recording->rows[sample] : sample;
}

typedef struct Problem {
    Arena arena;
    Settings settings; /* only the problem's keys count */
    const Kernels *kernels;
    Sensing sensing;
    Analysis analysis;
    Recording recordings[SET_COUNT];
    Samples validation, test;
    double coherence; /* mu: the largest off-diagonal magnitude of Wa A */
} Problem;

/* Collective. Close the problem whatever this returns. */
uf_status problem_open(Problem *problem, const Settings *settings, const Kernels *kernels, Group group,
                       uf_error *error);
void problem_close(Problem *problem);

/* About the most memory that problem_open needs. */
double problem_bytes(const Settings *settings);

/* The largest s for which the convergence proof contracts: (2 s - 1) mu < 1. */
int problem_guaranteed_sparsity(const Problem *problem);

/* A, x_test and y_test in the user's units, with those units. */
void problem_export(const Problem *problem, Record *record);

#endif

/* Scoring predictions, and choosing among trials from their stored outputs alone. */
#ifndef CLASSIFY_SCORES_H
#define CLASSIFY_SCORES_H

#include "classify/dataset.h"

typedef struct ClassScores {
    double accuracy, auc, loss;
} ClassScores;

/* The truth about some samples. With `fold` set, the AUC compares only samples of one fold: margins from
 * different models have different offsets, and pooling them would put pure noise below chance. */
typedef struct Truth {
    int samples;
    const bool *positive;
    const int *fold; /* or NULL */
} Truth;

/* The AUC is NaN if no two samples of different classes can be compared. */
uf_status scores_compute(const Truth *labels, const double *margins, ClassScores *scores, uf_error *error);

/* What a trial must store for the choosing. */
typedef struct Candidate {
    int sparsity;
    double ridge, cv_loss;
    const double *inner_loss; /* (folds): cv_loss as it would be if that fold did not exist */
    const double *margins;    /* (samples): each from the model that did not see its fold */
} Candidate;

/* The candidate of lowest cv_loss. Ties go to the lower sparsity, then the higher ridge, then the first. */
int candidates_choose(const Candidate *candidates, int count);

/* Scores the whole procedure: each fold is predicted by the candidate that the other folds choose. */
uf_status candidates_assess(const Candidate *candidates, int count, const Truth *labels, ClassScores *scores,
                            uf_error *error);

#endif

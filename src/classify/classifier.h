/* Cross-validated trials on one dataset. A trial's outcome depends on the data, the folds and its own
 * settings alone: it starts from the fits at the next lower rung of the fixed ladder 1, 2, 5, 10, 20, ...,
 * and the classifier merely remembers the rungs that it has climbed. */
#ifndef CLASSIFY_CLASSIFIER_H
#define CLASSIFY_CLASSIFIER_H

#include "base/arena.h"
#include "classify/scores.h"

#include <stdint.h>

typedef enum ClassifyMethod { CLASSIFY_GRASP, CLASSIFY_L1 } ClassifyMethod;

typedef struct ClassifySettings {
    ClassifyMethod method;
    int sparsity;
    double ridge;       /* on standardised features */
    uf_grasp_step step; /* GraSP only */
    bool debias;        /* GraSP only */
} ClassifySettings;

typedef struct ClassifyOutcome {
    LinearModel model;    /* fitted to all samples */
    double *standardised; /* (model.weights.count): the weights of standardised features */
    double *frequency;    /* (model.weights.count): the share of folds whose model has the feature too */
    double penalty;       /* of the l1 norm, on standardised features; NaN for GraSP */
    ClassScores cv;
    Candidate candidate;
} ClassifyOutcome;

typedef struct Classifier Classifier;

/* The classifier lives in the arena, which must stay where it is, and keeps no pointer into the data. */
uf_status classifier_create(Arena *arena, const Dataset *data, int folds, uint32_t seed,
                            Classifier **classifier, uf_error *error);

/* The classes and folds of the samples, in the data's order. */
Truth classifier_truth(const Classifier *classifier);

/* What limits the sparsity. */
typedef struct Capacity {
    int samples, columns; /* the second: features that vary and repeat no other */
} Capacity;

Capacity classifier_capacity(const Classifier *classifier);
uf_status capacity_check(Capacity capacity, int sparsity, uf_error *error);

/* The default grid. Fills the sparsities that suit the data and returns how many. */
enum { DEFAULT_SPARSITIES = 6, DEFAULT_RIDGES = 3 };
extern const double CLASSIFY_RIDGES[DEFAULT_RIDGES];
int capacity_sparsities(Capacity capacity, int sparsities[DEFAULT_SPARSITIES]);

/* The outcome's arrays are allocated in `results`. */
uf_status classifier_run(Classifier *classifier, const ClassifySettings *settings, Arena *results,
                         ClassifyOutcome *outcome, uf_error *error);

#endif

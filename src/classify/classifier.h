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

/* One gradient step, with debiasing: the step only ranks the candidates, and does that as well as a full
 * minimisation in a fraction of the time. */
ClassifySettings classify_defaults(ClassifyMethod method, int sparsity, double ridge);

typedef struct ClassifyOutcome {
    LinearModel model; /* fitted to all samples */
    double *frequency; /* (model.weights.count): the share of folds whose model has the feature too */
    double penalty;    /* of the l1 norm, on standardised features; NaN for GraSP */
    Scores cv;
    Candidate candidate;
} ClassifyOutcome;

typedef struct Classifier Classifier;

/* The classifier lives in the arena, which must stay where it is, and keeps no pointer into the data. */
uf_status classifier_create(Arena *arena, const Dataset *data, int folds, uint32_t seed,
                            Classifier **classifier, uf_error *error);

/* The classes and folds of the samples, in the data's order. */
Labels classifier_labels(const Classifier *classifier);

/* The default grid. Fills the sparsities that suit the data and returns how many. */
enum { DEFAULT_SPARSITIES = 6, DEFAULT_RIDGES = 3 };
extern const double CLASSIFY_RIDGES[DEFAULT_RIDGES];
int classifier_sparsities(const Classifier *classifier, int sparsities[DEFAULT_SPARSITIES]);

/* Refuses settings that the data cannot support, without fitting anything. */
uf_status classifier_check(const Classifier *classifier, const ClassifySettings *settings, uf_error *error);

/* The outcome's arrays are allocated in `results`. */
uf_status classifier_run(Classifier *classifier, const ClassifySettings *settings, Arena *results,
                         ClassifyOutcome *outcome, uf_error *error);

#endif

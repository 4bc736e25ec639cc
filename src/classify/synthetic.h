/* Classification data with a known sparse model: neighbouring features are correlated,
 * a_(j+1) = rho a_j + sqrt(1 - rho^2) z_j, and labels follow the logistic law of N(0, 1) weights. */
#ifndef CLASSIFY_SYNTHETIC_H
#define CLASSIFY_SYNTHETIC_H

#include "base/arena.h"
#include "classify/scores.h"

#include <stdint.h>

typedef struct SyntheticSettings {
    int samples, test_samples, features;
    int informative;    /* features with a weight; 0 gives pure noise */
    double correlation; /* rho */
    uint32_t seed;
} SyntheticSettings;

/* The truth depends on seed, features and informative alone, and more samples extend fewer. */
typedef struct Synthetic {
    Dataset train, test;
    LinearModel truth;
} Synthetic;

typedef struct Recovery {
    double estimation_error; /* |w - w*| / |w*| */
    double support_recovery; /* the share of the true features that the model has */
    ClassScores test;
} Recovery;

uf_status synthetic_make(Arena *arena, const SyntheticSettings *settings, Synthetic *synthetic,
                         uf_error *error);
uf_status synthetic_assess(const Synthetic *synthetic, const LinearModel *model, Recovery *recovery,
                           uf_error *error);

#endif

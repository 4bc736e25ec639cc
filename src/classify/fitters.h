/* The methods of classification. Each fits one model a split, all in lockstep. */
#ifndef CLASSIFY_FITTERS_H
#define CLASSIFY_FITTERS_H

#include "classify/splits.h"

typedef struct Fit {
    uf_sparse x;    /* with room for the sparsity and the intercept */
    double penalty; /* of the l1 norm, where there is one */
} Fit;

/* Fills fits (splits), starting from sparser ones or, if `start` is NULL, from nothing.
 * Returns false if the scratch arena ran out of memory. */
typedef bool Fitter(Arena *scratch, Splits *splits, const uf_grasp_options *options, double ridge,
                    const Fit *start, Fit *fits);

Fitter fit_grasp;

/* Lowers the l1 penalty for as long as the model stays within the sparsity, the only option that it reads. */
Fitter fit_l1;

#endif

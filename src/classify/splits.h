/* The training sets of nested cross-validation, each standardised by its own samples alone.
 *
 * Split 0 trains on everything, split 1 + f on all but fold f, and the rest on all but a pair of folds. The
 * pair (f, g) is an inner split twice: of outer fold f, tested on g, and of g, tested on f.
 * A model x is in its split's standardised units; it lists design columns, and last the intercept. */
#ifndef CLASSIFY_SPLITS_H
#define CLASSIFY_SPLITS_H

#include "classify/design.h"
#include "greedy/glm.h"

typedef struct Split {
    int left_out[2];      /* folds, or -1 */
    int samples;          /* that it trains on */
    double *mean, *scale; /* (columns): standardised = (stored - mean) scale; scale 0 if constant here */
} Split;

typedef struct Splits {
    Folds folds;
    Design design;
    bool *positive; /* (samples), in the folds' order */
    int count;
    Split *split;
    float *column;    /* (samples): scratch */
    double *margins;  /* (samples) */
    Matrix residuals; /* (count, samples): the loss's slope; zero where left out */
    Matrix gradients; /* (count, columns) */
} Splits;

uf_status splits_make(Arena *arena, const Dataset *data, int folds, uint32_t seed, Splits *splits,
                      uf_error *error);

/* The margins of all samples in the folds' order, valid until the next call of any function here. */
const double *splits_margins(Splits *splits, int split, const uf_sparse *x);

/* The cost's gradients at one model a split, from one matrix product: row k of splits->gradients.
 * A NULL model skips a split. No row depends on the other models. */
void splits_gradients(Splits *splits, const uf_sparse *const *models, double ridge);

/* A split's cost on a few columns, which it numbers from 0. */
typedef struct Restriction {
    Glm glm;
    uf_cost cost;
    uf_sparse x; /* shares its values with the model that was restricted */
} Restriction;

Restriction restriction_new(Arena *arena, const Splits *splits, int capacity, double ridge);
void splits_restrict(Splits *splits, int split, const uf_sparse *x, Restriction *restriction);

/* Converts a model to the data's features and units. `model` has room for x. */
void splits_export(const Splits *splits, int split, const uf_sparse *x, LinearModel *model);

#endif

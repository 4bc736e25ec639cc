/* The built-in costs: a loss summed over the entries of u = A x, plus a ridge. */
#ifndef GREEDY_GLM_H
#define GREEDY_GLM_H

#include "greedy/point.h"

#include <math.h>

typedef struct Glm {
    bool logistic; /* with an intercept; otherwise least squares, without */
    int rows, dimension;
    double ridge;
    double *columns;          /* (dimension + intercept, rows); the intercept's holds ones */
    double *target;           /* (rows) */
    double *slope, *root;     /* (rows): the loss's first derivative, and the root of its second */
    double *weighted_columns; /* scratch for the Hessian */
} Glm;

/* Room for these sizes. The caller fills columns and target, and may lower rows and dimension. */
Glm glm_new(Arena *arena, bool logistic, int rows, int dimension, double ridge);
uf_cost glm_cost(Glm *glm);

/* The probability of the positive class, and the loss -log(that of the true class). */
static inline double logistic_probability(double margin) {
    return 1 / (1 + exp(-margin));
}

static inline double logistic_loss(double margin, bool positive) {
    return fmax(positive ? -margin : margin, 0) + log1p(exp(-fabs(margin)));
}

#endif

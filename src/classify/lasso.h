/* Minimises cost + penalty |x|_1 over the coordinates that x lists, by proximal Newton steps. The last
 * coordinate is an intercept, which is not penalised. */
#ifndef CLASSIFY_LASSO_H
#define CLASSIFY_LASSO_H

#include "greedy/descent.h"

/* The cost has a Hessian; `scratch` has room for one. */
void lasso_solve(Descent *scratch, const uf_cost *cost, double penalty, uf_sparse *x);

#endif

/* GraSP (Bahmani, Boufounos and Raj, 2011): minimises a smooth cost over vectors with few non-zeros. */
#ifndef UNFOLD_GRASP_H
#define UNFOLD_GRASP_H

#include <stdbool.h>
#include <unfold/status.h>

/* A vector that is zero outside `index`, which ascends. */
typedef struct uf_sparse {
    int count;
    int *index;
    double *value;
} uf_sparse;

/* Derivatives are wanted only in the coordinates that x lists, in that order; some may hold zeros. */
typedef struct uf_cost {
    int dimension;
    bool intercept; /* one more coordinate, numbered `dimension`: always listed, never counted */
    void *context;
    /* Returns the cost at x and fills gradient (x->count). */
    double (*evaluate)(void *context, const uf_sparse *x, double *gradient);
    /* Optional. Fills hessian (x->count, x->count). x is always the point that was evaluated last. */
    void (*hessian)(void *context, const uf_sparse *x, double *hessian);
} uf_cost;

/* What an iteration does on the widened support. */
typedef enum uf_grasp_step {
    UF_STEP_FULL,     /* minimise */
    UF_STEP_NEWTON,   /* one Newton step; needs the Hessian */
    UF_STEP_GRADIENT, /* one gradient step, with a line search */
} uf_grasp_step;

typedef struct uf_grasp_options {
    int sparsity;
    uf_grasp_step step;
    bool debias; /* minimise again on the entries that are kept */
    int max_iterations;
    int patience; /* stop after this many iterations in a row without a lower cost */
} uf_grasp_options;

/* Full minimisation with debiasing, at most 100 iterations, patience 10. */
UF_API uf_grasp_options uf_grasp_defaults(int sparsity);

typedef struct uf_grasp uf_grasp;

/* Starts a run at x = 0. The cost's context must outlive it. */
UF_API uf_status uf_grasp_create(const uf_cost *cost, const uf_grasp_options *options, uf_grasp **grasp,
                                 uf_error *error);
UF_API void uf_grasp_free(uf_grasp *grasp);

/* Runs one iteration, unless the run has ended. Fails if the gradient is not finite. */
UF_API uf_status uf_grasp_iterate(uf_grasp *grasp, uf_error *error);
UF_API bool uf_grasp_done(const uf_grasp *grasp);

/* The latest iterate, and the one of lowest cost. Both return the cost and fill x (dimension + intercept). */
UF_API double uf_grasp_latest(const uf_grasp *grasp, double *x);
UF_API double uf_grasp_best(const uf_grasp *grasp, double *x);

/* A whole run: fills x (dimension + intercept) with the best iterate. */
UF_API uf_status uf_grasp_solve(const uf_cost *cost, const uf_grasp_options *options, double *x,
                                uf_error *error);

/* The built-in costs copy a (rows, columns), in C order, and y (rows). Each serves one thread at a time. */

/* |A x - y|^2 / 2 */
UF_API uf_status uf_cost_least_squares(int rows, int columns, const double *a, const double *y, uf_cost *cost,
                                       uf_error *error);

/* mean of [log(1 + exp(u)) - y u] + ridge |x|^2 / 2, for u = A x + intercept and y in {0, 1} */
UF_API uf_status uf_cost_logistic(int rows, int columns, const double *a, const double *y, double ridge,
                                  uf_cost *cost, uf_error *error);

/* For the built-in costs only. */
UF_API void uf_cost_free(uf_cost *cost);

#endif

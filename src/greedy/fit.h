/* Least squares |f(A x) - y|^2 / 2 for one signal at a time, in float32, on the columns that x lists.
 *
 * Conjugate gradients stand in for a factorisation. They start from the previous iterate, cost two passes
 * over the listed columns a step, and do not mind columns that repeat or outnumber the rows. */
#ifndef GREEDY_FIT_H
#define GREEDY_FIT_H

#include "greedy/pursuit.h"
#include "kernels/kernels.h"
#include "network/link.h"

typedef struct SignalFit {
    const Kernels *kernels;
    Matrix columns;                               /* (n, m): A^T */
    Link link;                                    /* without a cosine it counts as f(u) = u */
    const float *y;                               /* (m): the signal in hand */
    float rounding;                               /* its cost that float32 cannot tell from 0 */
    Matrix residual, weight, image, weighted;     /* (1, m): y - f(A x), f'(A x) and scratch */
    float *entries, *gradient, *direction, *move; /* (n) */
} SignalFit;

SignalFit signal_fit_new(Arena *arena, const Kernels *kernels, Matrix columns, Link link);
Objective signal_fit_objective(SignalFit *fit);

static inline bool signal_fit_is_nonlinear(const SignalFit *fit) {
    return fit->link.amplitude != 0;
}

/* Makes y the signal in hand. */
void signal_fit_take(SignalFit *fit, const float *y);

/* Minus the whole gradient at x: (1, n). */
void signal_fit_gradient(SignalFit *fit, const uf_sparse *x, Matrix gradient);

#endif

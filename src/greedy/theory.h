/* The stable Hessian constant mu_k: the most that the ratio of the largest curvature to the smallest can be,
 * over directions with at most k non-zeros. GraSP's theorem at sparsity s asks for mu_4s < sqrt(2).
 *
 * The theorem's constants, here and in theory.c, were restored from a garbled copy of the authors' slides and
 * not checked against the paper. */
#ifndef GREEDY_THEORY_H
#define GREEDY_THEORY_H

#include <stdint.h>
#include <unfold/grasp.h>

/* To be shown wherever a verdict or an error bound is. */
#define THEOREM_CAVEAT                                                                                  \
    "The theorem's constants were restored from a garbled copy of the authors' slides and not checked " \
    "against the paper."

/* Least squares, or the logistic cost without an intercept: with a free one no upper bound holds. */
typedef struct TheoryProblem {
    int rows, columns;
    const double *a; /* (rows, columns) */
    bool logistic;
    double ridge;
} TheoryProblem;

typedef enum Verdict { VERDICT_UNKNOWN, VERDICT_CERTIFIED, VERDICT_REFUTED } Verdict;

typedef struct StableHessian {
    bool exact;             /* every support was visited, and lower = upper */
    double lower;           /* on mu_k, from sampled supports: it can refute, never certify */
    double upper;           /* on mu_k, proved; may be infinite */
    double isometry;        /* delta_k of the best-scaled A is at most this; NaN for the logistic cost */
    double least_curvature; /* a proved lower bound on B_k: the theorem's epsilon */
    Verdict verdict;        /* on mu_k < sqrt(2) */
} StableHessian;

/* An order above the number of columns counts as that number. */
uf_status stable_hessian(const TheoryProblem *problem, int order, uint32_t seed, StableHessian *result,
                         uf_error *error);

const char *verdict_name(Verdict verdict);

/* The theorem's bound on |x_i - x*|, from the constant of order 4 s; infinite unless that is certified.
 * `gradient_norm` is that of the 3 s largest entries of the gradient at x*. */
double theorem_error_bound(const StableHessian *constant, int iteration, double truth_norm,
                           double gradient_norm);

#endif

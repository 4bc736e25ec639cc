#include "greedy/fit.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Stopping a rough fit early also regularises it: with 3 s near m the exact one mostly ranks noise. */
enum { ROUGH_STEPS = 5, CONJUGATE_STEPS = 100, GAUSS_NEWTON_STEPS = 10, HALVINGS = 8 };

/* A minimisation ends at the step that takes less than this share off the cost. On the right support the cost
 * falls steadily to the noise; on a wrong one it levels off in a few steps, and more would be wasted. */
static const float STALL = 0.005F;

SignalFit signal_fit_new(Arena *arena, const Kernels *kernels, Matrix columns, Link link) {
    int m = columns.columns, n = columns.rows;
    return (SignalFit){.kernels = kernels,
                       .columns = columns,
                       .link = link,
                       .residual = matrix_new(arena, 1, m),
                       .weight = matrix_new(arena, 1, m),
                       .image = matrix_new(arena, 1, m),
                       .weighted = matrix_new(arena, 1, m),
                       .entries = ARENA_NEW(arena, float, n),
                       .gradient = ARENA_NEW(arena, float, sparse_capacity(1, n)),
                       .direction = ARENA_NEW(arena, float, n),
                       .move = ARENA_NEW(arena, float, n)};
}

static float energy(const SignalFit *fit, const float *vector, int count) {
    return fit->kernels->dot(vector, vector, count);
}

void signal_fit_take(SignalFit *fit, const float *y) {
    fit->y = y;
    fit->rounding = 2 * FLT_EPSILON * FLT_EPSILON * energy(fit, y, fit->image.columns);
}

/* image = A values, for values on the support of x */
static void multiply(SignalFit *fit, const uf_sparse *x, float *values) {
    Sparse row = {(int[]){0, x->count}, x->index, values, 1, fit->columns.rows};
    fit->kernels->sparse_product(row, fit->columns, 1, (Matrix){0}, fit->image);
}

/* vector, times f'(A x) entry by entry */
static Matrix weigh(SignalFit *fit, Matrix vector) {
    if (!signal_fit_is_nonlinear(fit))
        return vector;
    for (int i = 0; i < vector.columns; i++)
        fit->weighted.data[i] = fit->weight.data[i] * vector.data[i];
    return fit->weighted;
}

static void apply_link(Link link, int count, float *restrict u, float *restrict derivative) {
    for (int i = 0; i < count; i++) {
        derivative[i] = link_derivative(link, u[i]);
        u[i] = link_value(link, u[i]);
    }
}

static double value(void *context, const uf_sparse *x) {
    SignalFit *fit = context;
    for (int k = 0; k < x->count; k++)
        fit->entries[k] = (float)x->value[k];
    multiply(fit, x, fit->entries);
    int m = fit->image.columns;
    float *u = fit->image.data;
    if (signal_fit_is_nonlinear(fit))
        apply_link(fit->link, m, u, fit->weight.data);
    for (int i = 0; i < m; i++)
        fit->residual.data[i] = fit->y[i] - u[i];
    return energy(fit, fit->residual.data, m) / 2;
}

void signal_fit_gradient(SignalFit *fit, const uf_sparse *x, Matrix gradient) {
    value(fit, x);
    fit->kernels->dense_product(weigh(fit, fit->residual), fit->columns, 1, gradient);
}

static void add_multiple(int count, float factor, const float *restrict from, float *restrict to) {
    for (int i = 0; i < count; i++)
        to[i] += factor * from[i];
}

/* CGLS for the `move` that best explains the residual, with f linearised at x. Uses the residual up. */
static void solve_linearised(SignalFit *fit, const uf_sparse *x, int steps, float cost) {
    int m = fit->image.columns, count = x->count;
    Sparse gradient = {(int[]){0, count}, x->index, fit->gradient, 1, fit->columns.rows};
    memset(fit->move, 0, sizeof(float) * count);
    memset(fit->direction, 0, sizeof(float) * count);
    float previous = INFINITY;
    for (int step = 0; step < steps && cost > fit->rounding / 4; step++) {
        memset(fit->gradient, 0, sizeof(float) * count);
        fit->kernels->sampled_product(weigh(fit, fit->residual), fit->columns, 1, gradient);
        float steepness = energy(fit, fit->gradient, count), memory = steepness / previous;
        for (int k = 0; k < count; k++)
            fit->direction[k] = fit->gradient[k] + memory * fit->direction[k];
        multiply(fit, x, fit->direction);
        const float *change = weigh(fit, fit->image).data;
        float length = steepness / energy(fit, change, m), fall = length * steepness / 2;
        if (!isfinite(length))
            return;
        add_multiple(count, length, fit->direction, fit->move);
        add_multiple(m, -length, change, fit->residual.data);
        if (fall < STALL * cost)
            return;
        cost = energy(fit, fit->residual.data, m) / 2;
        previous = steepness;
    }
}

/* Adds the move to x, halved as often as the cost needs to fall. Returns the new cost. */
static double take_move(SignalFit *fit, uf_sparse *x, double cost) {
    double taken = 0;
    for (int halving = 0; halving <= HALVINGS; halving++) {
        double share = halving < HALVINGS ? ldexp(1, -halving) : 0;
        for (int k = 0; k < x->count; k++)
            x->value[k] += (share - taken) * fit->move[k];
        taken = share;
        double moved = value(fit, x);
        if (moved <= cost)
            return moved;
    }
    return cost;
}

/* Gauss and Newton's method; a linear problem needs one step of it. */
static double descend(void *context, uf_grasp_step step, bool rough, uf_sparse *x) {
    SignalFit *fit = context;
    int rounds = step == UF_STEP_FULL && signal_fit_is_nonlinear(fit) && !rough ? GAUSS_NEWTON_STEPS : 1;
    int steps = step == UF_STEP_GRADIENT ? 1 : rough ? ROUGH_STEPS : CONJUGATE_STEPS;
    double cost = value(fit, x), before = INFINITY;
    for (int round = 0; round < rounds && x->count > 0 && cost < before / 2; round++) {
        before = cost;
        solve_linearised(fit, x, steps, (float)cost);
        cost = take_move(fit, x, cost);
    }
    return cost;
}

Objective signal_fit_objective(SignalFit *fit) {
    return (Objective){.dimension = fit->columns.rows, .context = fit, .value = value, .descend = descend};
}

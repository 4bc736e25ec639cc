#include "greedy/descent.h"

#include "base/common.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { MEMORY = 8, NEWTON_STEPS = 50, LBFGS_STEPS = 500, LINE_TRIALS = 30, DAMPINGS = 11 };

Descent descent_new(Arena *arena, int capacity, bool with_hessian) {
    size_t square = with_hessian ? (size_t)capacity * capacity : 0;
    return (Descent){.capacity = capacity,
                     .gradient = ARENA_NEW(arena, double, capacity),
                     .direction = ARENA_NEW(arena, double, capacity),
                     .origin = ARENA_NEW(arena, double, capacity),
                     .origin_gradient = ARENA_NEW(arena, double, capacity),
                     .hessian = ARENA_NEW(arena, double, square),
                     .factor = ARENA_NEW(arena, double, square),
                     .moves = ARENA_NEW(arena, double, (size_t)MEMORY *capacity),
                     .changes = ARENA_NEW(arena, double, (size_t)MEMORY *capacity)};
}

static double dot(int count, const double *a, const double *b) {
    return cblas_ddot(count, a, 1, b, 1);
}

static double *remembered_row(const Descent *descent, double *rows, int step) {
    return rows + (size_t)(step % MEMORY) * descent->capacity;
}

/* direction = (H + damping diag H)^-1 direction, with the least damping that has a Cholesky factor: H is
 * singular when columns repeat or outnumber the rows, and indefinite where a cost is not convex. */
static bool newton_direction(Descent *descent, int count) {
    double damping = 1e-10;
    for (int attempt = 0; attempt < DAMPINGS; attempt++) {
        memcpy(descent->factor, descent->hessian, sizeof *descent->factor * count * count);
        for (int k = 0; k < count; k++) {
            double *diagonal = &descent->factor[(size_t)k * count + k];
            *diagonal += damping * (*diagonal != 0 ? fabs(*diagonal) : 1);
        }
        if (!LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', count, 1, descent->factor, count, descent->direction,
                                count))
            return true;
        damping *= 100;
    }
    return false;
}

/* Nocedal's two loops. */
static void lbfgs_direction(Descent *descent, int count) {
    double *direction = descent->direction, weight[MEMORY], curvature[MEMORY];
    int newest = descent->remembered - 1, oldest = MAX(0, descent->remembered - MEMORY);
    for (int i = newest; i >= oldest; i--) {
        const double *move = remembered_row(descent, descent->moves, i);
        const double *change = remembered_row(descent, descent->changes, i);
        curvature[i % MEMORY] = dot(count, move, change);
        weight[i % MEMORY] = dot(count, move, direction) / curvature[i % MEMORY];
        cblas_daxpy(count, -weight[i % MEMORY], change, 1, direction, 1);
    }
    for (int i = oldest; i <= newest; i++) {
        const double *change = remembered_row(descent, descent->changes, i);
        if (i == oldest) {
            double length = cblas_dnrm2(count, remembered_row(descent, descent->changes, newest), 1);
            cblas_dscal(count, curvature[newest % MEMORY] / length / length, direction, 1);
        }
        double excess = weight[i % MEMORY] - dot(count, change, direction) / curvature[i % MEMORY];
        cblas_daxpy(count, excess, remembered_row(descent, descent->moves, i), 1, direction, 1);
    }
}

static void remember_step(Descent *descent, const uf_sparse *x) {
    double *move = remembered_row(descent, descent->moves, descent->remembered);
    double *change = remembered_row(descent, descent->changes, descent->remembered);
    for (int k = 0; k < x->count; k++) {
        move[k] = x->value[k] - descent->origin[k];
        change[k] = descent->gradient[k] - descent->origin_gradient[k];
    }
    descent->remembered = dot(x->count, move, change) > 0 ? descent->remembered + 1 : 0;
}

/* Tells whether the direction's length comes from curvature. If not, it is Polyak's guess. */
static bool choose_direction(Descent *descent, const uf_cost *cost, bool newton, const uf_sparse *x,
                             double value) {
    for (int k = 0; k < x->count; k++)
        descent->direction[k] = -descent->gradient[k];
    if (newton) {
        cost->hessian(cost->context, x, descent->hessian);
        if (newton_direction(descent, x->count))
            return true;
    } else if (descent->remembered > 0) {
        lbfgs_direction(descent, x->count);
        return true;
    }
    double length = cblas_dnrm2(x->count, descent->gradient, 1);
    for (int k = 0; length > 0 && k < x->count; k++)
        descent->direction[k] = descent->direction[k] / length * (value != 0 ? fabs(value) / length : 1);
    return false;
}

static double move_to(Descent *descent, const uf_cost *cost, double t, uf_sparse *x) {
    for (int k = 0; k < x->count; k++)
        x->value[k] = descent->origin[k] + (t > 0 ? t * descent->direction[k] : 0);
    return cost->evaluate(cost->context, x, descent->gradient);
}

/* Brackets a step that lowers the cost and leaves at most `flatness` of the slope (Wolfe's conditions). */
static double line_search(Descent *descent, const uf_cost *cost, double value, double slope, double flatness,
                          uf_sparse *x) {
    memcpy(descent->origin, x->value, sizeof *x->value * x->count);
    memcpy(descent->origin_gradient, descent->gradient, sizeof *x->value * x->count);
    double low = 0, low_slope = slope, high = INFINITY, high_slope = 0, t = 1;
    for (int trial = 0; trial < LINE_TRIALS; trial++) {
        double there = move_to(descent, cost, t, x);
        double slope_there = dot(x->count, descent->gradient, descent->direction);
        bool lower = there <= value + 1e-4 * t * slope;
        if (lower && fabs(slope_there) <= -flatness * slope)
            return there;
        if (lower && slope_there < 0)
            low = t, low_slope = slope_there;
        else
            high = t, high_slope = slope_there;
        double secant = fmin(fmax(low_slope / (low_slope - high_slope), 0.05), 0.9);
        t = isinf(high) ? 4 * t : low + secant * (high - low);
    }
    return move_to(descent, cost, low, x);
}

double descent_run(Descent *descent, const uf_cost *cost, uf_grasp_step step, double tolerance,
                   uf_sparse *x) {
    bool newton = cost->hessian && step != UF_STEP_GRADIENT;
    int steps = step != UF_STEP_FULL ? 1 : newton ? NEWTON_STEPS : LBFGS_STEPS;
    /* Newton's method squares the error, so the step that falls by the tolerance's root is the last. */
    double last_fall = newton ? sqrt(tolerance) : tolerance;
    double value = cost->evaluate(cost->context, x, descent->gradient);
    descent->remembered = 0;
    for (int i = 0; i < steps && x->count > 0; i++) {
        bool scaled = choose_direction(descent, cost, newton, x, value);
        double slope = dot(x->count, descent->gradient, descent->direction), before = value;
        if (!(-slope > 1e-15 * fabs(value)))
            break;
        value = line_search(descent, cost, value, slope, scaled ? 0.9 : 0.1, x);
        if (!(value < before) || (scaled && -slope <= last_fall * fabs(value)))
            break;
        if (!newton)
            remember_step(descent, x);
    }
    return value;
}

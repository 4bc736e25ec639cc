#include "classify/lasso.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { NEWTON_STEPS = 30, SWEEPS = 200, HALVINGS = 20 };

static double penalised(const uf_cost *cost, double penalty, const uf_sparse *x, double *gradient) {
    return cost->evaluate(cost->context, x, gradient) + penalty * cblas_dasum(x->count - 1, x->value, 1);
}

/* Coordinate descent on the quadratic model about x, whose gradient it keeps current. */
static void minimise_model(const double *hessian, double *gradient, double penalty, double noise,
                           uf_sparse *x) {
    double first_fall = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double fall = 0;
        for (int k = 0; k < x->count; k++) {
            const double *row = hessian + (size_t)k * x->count;
            double pull = row[k] * x->value[k] - gradient[k];
            double excess = fabs(pull) - (k < x->count - 1 ? penalty : 0);
            double moved = excess > 0 && row[k] > 0 ? copysign(excess, pull) / row[k] : 0;
            double change = moved - x->value[k];
            if (change == 0)
                continue;
            x->value[k] = moved;
            cblas_daxpy(x->count, change, row, 1, gradient, 1);
            fall += row[k] * change * change;
        }
        first_fall = fmax(first_fall, fall);
        if (fall <= fmax(1e-4 * first_fall, 1e-2 * noise))
            return;
    }
}

void lasso_solve(Descent *scratch, const uf_cost *cost, double penalty, uf_sparse *x) {
    double value = penalised(cost, penalty, x, scratch->gradient);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double before = value, noise = 1e-9 * value;
        memcpy(scratch->origin, x->value, sizeof *x->value * x->count);
        cost->hessian(cost->context, x, scratch->hessian);
        minimise_model(scratch->hessian, scratch->gradient, penalty, noise, x);
        value = penalised(cost, penalty, x, scratch->gradient);
        for (int halving = 0; halving < HALVINGS && !(value <= before + noise); halving++) {
            for (int k = 0; k < x->count; k++)
                x->value[k] = (x->value[k] + scratch->origin[k]) / 2;
            value = penalised(cost, penalty, x, scratch->gradient);
        }
        if (!(value < before - noise))
            return;
    }
}

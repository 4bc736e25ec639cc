/* The public solver: one run over a uf_cost. */
#include "base/error.h"
#include "greedy/descent.h"
#include "greedy/pursuit.h"

#include <math.h>

struct uf_grasp {
    Arena arena;
    uf_cost cost;
    Pursuit pursuit;
    Descent descent;
    Run run;
    uf_sparse everywhere; /* x with every coordinate listed, to ask for the whole gradient */
    double *gradient;
    float *size;
};

static double value(void *context, const uf_sparse *x) {
    uf_grasp *grasp = context;
    return grasp->cost.evaluate(grasp->cost.context, x, grasp->gradient);
}

static double descend(void *context, uf_grasp_step step, bool rough, uf_sparse *x) {
    uf_grasp *grasp = context;
    return descent_run(&grasp->descent, &grasp->cost, step, rough ? 1e-8 : 1e-14, x);
}

static uf_status start(uf_grasp *grasp, const uf_grasp_options *options, uf_error *error) {
    const uf_cost *cost = &grasp->cost;
    Arena *arena = &grasp->arena;
    int length = cost->dimension + cost->intercept;
    Objective objective = {cost->dimension, cost->intercept, grasp, value, descend};
    grasp->pursuit = pursuit_new(arena, objective, *options);
    grasp->descent = descent_new(arena, grasp->pursuit.capacity, cost->hessian);
    grasp->run = run_new(arena, &grasp->pursuit);
    grasp->everywhere = point_new(arena, length);
    grasp->gradient = ARENA_NEW(arena, double, length);
    grasp->size = ARENA_NEW(arena, float, length);
    if (arena->failed)
        return OUT_OF_MEMORY(error);
    grasp->everywhere.count = length;
    for (int j = 0; j < length; j++)
        grasp->everywhere.index[j] = j;
    run_start(&grasp->run, &grasp->pursuit, NULL, -INFINITY);
    if (!isfinite(grasp->run.cost))
        return BAD_INPUT(error, "the cost at x = 0 is %g, not a finite number", grasp->run.cost);
    return UF_OK;
}

uf_status uf_grasp_create(const uf_cost *cost, const uf_grasp_options *options, uf_grasp **grasp,
                          uf_error *error) {
    *grasp = NULL;
    if (!cost->evaluate)
        return BAD_INPUT(error, "the cost has no evaluate function");
    if (options->step == UF_STEP_NEWTON && !cost->hessian)
        return BAD_INPUT(error, "the Newton step needs a cost with a Hessian");
    uf_status status = pursuit_check(options, cost->dimension, error);
    if (status != UF_OK)
        return status;
    Arena arena = {0};
    uf_grasp *made = ARENA_NEW(&arena, uf_grasp, 1);
    if (!made)
        return OUT_OF_MEMORY(error);
    *made = (uf_grasp){.arena = arena, .cost = *cost};
    status = start(made, options, error);
    if (status == UF_OK)
        *grasp = made;
    else
        uf_grasp_free(made);
    return status;
}

void uf_grasp_free(uf_grasp *grasp) {
    if (grasp) {
        Arena arena = grasp->arena;
        arena_free(&arena);
    }
}

uf_status uf_grasp_iterate(uf_grasp *grasp, uf_error *error) {
    if (grasp->run.done)
        return UF_OK;
    uf_grasp_latest(grasp, grasp->everywhere.value);
    value(grasp, &grasp->everywhere);
    for (int j = 0; j < grasp->everywhere.count; j++)
        if (!isfinite(grasp->gradient[j])) {
            grasp->run.done = true;
            return BAD_INPUT(error, "entry %d of the cost's gradient is %g after %d iterations", j,
                             grasp->gradient[j], grasp->run.iterations);
        }
    relative_sizes(grasp->gradient, grasp->cost.dimension, grasp->size);
    run_advance(&grasp->run, &grasp->pursuit, grasp->size);
    return UF_OK;
}

bool uf_grasp_done(const uf_grasp *grasp) {
    return grasp->run.done;
}

double uf_grasp_latest(const uf_grasp *grasp, double *x) {
    point_expand(&grasp->run.x, grasp->everywhere.count, x);
    return grasp->run.cost;
}

double uf_grasp_best(const uf_grasp *grasp, double *x) {
    point_expand(&grasp->run.best, grasp->everywhere.count, x);
    return grasp->run.best_cost;
}

uf_status uf_grasp_solve(const uf_cost *cost, const uf_grasp_options *options, double *x, uf_error *error) {
    uf_grasp *grasp = NULL;
    uf_status status = uf_grasp_create(cost, options, &grasp, error);
    while (status == UF_OK && !uf_grasp_done(grasp))
        status = uf_grasp_iterate(grasp, error);
    if (status == UF_OK)
        uf_grasp_best(grasp, x);
    uf_grasp_free(grasp);
    return status;
}

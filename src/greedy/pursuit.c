#include "greedy/pursuit.h"

#include "base/common.h"
#include "base/error.h"

#include <math.h>

/* A smaller relative fall of the cost is no reason to go on. */
static const double PROGRESS = 1e-7;

uf_grasp_options uf_grasp_defaults(int sparsity) {
    return (uf_grasp_options){
        .sparsity = sparsity, .step = UF_STEP_FULL, .debias = true, .max_iterations = 100, .patience = 10};
}

uf_grasp_options grasp_options_of(const Settings *settings) {
    uf_grasp_options options = uf_grasp_defaults(settings->sparsity);
    options.step = settings->inner_step;
    options.debias = settings->debias;
    return options;
}

uf_status pursuit_check(const uf_grasp_options *options, int dimension, uf_error *error) {
    if (options->sparsity < 1 || options->sparsity > dimension)
        return BAD_INPUT(error, "sparsity %d is not between 1 and the number of unknowns, %d",
                         options->sparsity, dimension);
    if (options->max_iterations < 1 || options->patience < 1)
        return BAD_INPUT(error, "max_iterations (%d) and patience (%d) must be at least 1",
                         options->max_iterations, options->patience);
    if ((unsigned)options->step > UF_STEP_GRADIENT)
        return BAD_INPUT(error, "step %d is not a uf_grasp_step", (int)options->step);
    return UF_OK;
}

Pursuit pursuit_new(Arena *arena, Objective objective, uf_grasp_options options) {
    int capacity = (int)MIN(3L * options.sparsity, objective.dimension) + objective.intercept;
    return (Pursuit){.objective = objective,
                     .options = options,
                     .capacity = capacity,
                     .wide = point_new(arena, capacity),
                     .size = ARENA_NEW(arena, float, capacity),
                     .places = ARENA_NEW(arena, int, capacity + 1)};
}

Run run_new(Arena *arena, const Pursuit *pursuit) {
    int capacity = pursuit->options.sparsity + pursuit->objective.intercept;
    return (Run){.x = point_new(arena, capacity), .best = point_new(arena, capacity), .done = true};
}

/* Remembers the support of x, and tells whether it has been seen before. */
static bool support_repeats(Run *run) {
    uint64_t hash = 1;
    for (int k = 0; k < run->x.count; k++)
        hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15U + (uint64_t)run->x.index[k];
    bool seen = false;
    for (int i = 0; i < MIN(run->iterations, SUPPORTS_REMEMBERED); i++)
        seen |= run->supports[i] == hash;
    run->supports[run->iterations % SUPPORTS_REMEMBERED] = hash;
    return seen;
}

static void keep_as_best(Run *run) {
    run->best_cost = run->cost;
    point_copy(&run->best, &run->x);
}

void run_start(Run *run, const Pursuit *pursuit, const uf_sparse *start, double good_enough) {
    const Objective *objective = &pursuit->objective;
    *run = (Run){.x = run->x, .best = run->best, .good_enough = good_enough};
    if (start) {
        point_copy(&run->x, start);
        run->cost = objective->value(objective->context, &run->x);
    } else {
        run->x.count = objective->intercept;
        run->x.index[0] = objective->dimension;
        run->x.value[0] = 0;
        run->cost = objective->descend(objective->context, UF_STEP_FULL, false, &run->x);
    }
    keep_as_best(run);
    support_repeats(run);
    run->done = !(run->cost > good_enough);
}

/* x = the s largest entries of the wide vector, and its intercept. */
static void prune(Pursuit *pursuit, uf_sparse *x) {
    const uf_sparse *wide = &pursuit->wide;
    int candidates = wide->count - pursuit->objective.intercept;
    relative_sizes(wide->value, candidates, pursuit->size);
    x->count = largest_entries(pursuit->size, candidates, pursuit->options.sparsity, pursuit->places);
    if (pursuit->objective.intercept)
        pursuit->places[x->count++] = candidates;
    for (int k = 0; k < x->count; k++) {
        x->index[k] = wide->index[pursuit->places[k]];
        x->value[k] = wide->value[pursuit->places[k]];
    }
}

/* Inexact steps go on improving the values on a settled support, so a repeat ends only a run that stalls. */
static void judge(Run *run, const uf_grasp_options *options) {
    run->iterations++;
    bool progress = run->cost < run->best_cost - PROGRESS * fabs(run->best_cost);
    run->stalled = progress ? 0 : run->stalled + 1;
    if (run->cost < run->best_cost)
        keep_as_best(run);
    run->done = (support_repeats(run) && !progress) || run->stalled >= options->patience ||
                run->iterations >= options->max_iterations || !(run->cost > run->good_enough);
}

void run_advance(Run *run, Pursuit *pursuit, const float *gradient) {
    const Objective *objective = &pursuit->objective;
    const uf_grasp_options *options = &pursuit->options;
    int wanted = (int)MIN(2L * options->sparsity, objective->dimension);
    int steepest = largest_entries(gradient, objective->dimension, wanted, pursuit->places);
    point_widen(&run->x, pursuit->places, steepest, &pursuit->wide);
    objective->descend(objective->context, options->step, options->debias, &pursuit->wide);
    prune(pursuit, &run->x);
    run->cost = options->debias ? objective->descend(objective->context, UF_STEP_FULL, false, &run->x)
                                : objective->value(objective->context, &run->x);
    judge(run, options);
}

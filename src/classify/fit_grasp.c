#include "classify/fitters.h"
#include "greedy/descent.h"
#include "greedy/pursuit.h"

typedef struct Context {
    Splits *splits;
    int split;
    Restriction restriction;
    Descent descent;
} Context;

static double value(void *opaque, const uf_sparse *x) {
    Context *context = opaque;
    Restriction *on = &context->restriction;
    splits_restrict(context->splits, context->split, x, on);
    return on->cost.evaluate(on->cost.context, &on->x, context->descent.gradient);
}

static double descend(void *opaque, uf_grasp_step step, bool rough, uf_sparse *x) {
    Context *context = opaque;
    Restriction *on = &context->restriction;
    splits_restrict(context->splits, context->split, x, on);
    return descent_run(&context->descent, &on->cost, step, rough ? 1e-3 : 1e-11, &on->x);
}

/* Points at the iterates of the runs that go on, and tells whether there are any. */
static bool list_running(const Run *runs, int count, const uf_sparse **models) {
    bool any = false;
    for (int s = 0; s < count; s++) {
        models[s] = runs[s].done ? NULL : &runs[s].x;
        any |= !runs[s].done;
    }
    return any;
}

bool fit_grasp(Arena *scratch, Splits *splits, const uf_grasp_options *options, double ridge,
               const Fit *start, Fit *fits) {
    Context context = {.splits = splits};
    Objective objective = {splits->design.columns, true, &context, value, descend};
    Pursuit pursuit = pursuit_new(scratch, objective, *options);
    context.restriction = restriction_new(scratch, splits, pursuit.capacity, ridge);
    context.descent = descent_new(scratch, pursuit.capacity, true);
    const uf_sparse **models = ARENA_NEW(scratch, const uf_sparse *, splits->count);
    Run *runs = ARENA_NEW(scratch, Run, splits->count);
    for (int s = 0; runs && s < splits->count; s++)
        runs[s] = run_new(scratch, &pursuit);
    if (!runs || scratch->failed)
        return false;

    for (int s = 0; s < splits->count; s++) {
        context.split = s;
        run_start(&runs[s], &pursuit, start ? &start[s].x : NULL, 0);
    }
    while (list_running(runs, splits->count, models)) {
        splits_gradients(splits, models, ridge);
        for (int s = 0; s < splits->count; s++) {
            context.split = s;
            if (models[s])
                run_advance(&runs[s], &pursuit, matrix_row(splits->gradients, s));
        }
    }
    for (int s = 0; s < splits->count; s++)
        point_copy(&fits[s].x, &runs[s].best);
    return true;
}

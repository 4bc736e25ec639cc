/* Each split searches for its penalty: down in steps until the model has too many features, then by
 * bisection. A penalty is solved on a working set, which grows until the whole gradient confirms it. */
#include "base/common.h"
#include "classify/fitters.h"
#include "classify/lasso.h"

enum { SPARE = 16, MAX_ROUNDS = 500 };
static const double STEP_DOWN = 0.8, LOWEST_PENALTY = 1e-4;

typedef struct Search {
    uf_sparse x;
    double penalty; /* at which x was solved; 0 before the first */
    double too_low; /* the highest penalty known to give too many features, or 0 */
    bool done;
} Search;

typedef struct Context {
    Splits *splits;
    int sparsity, batch; /* batch: the most features that join a working set at a time */
    Restriction restriction;
    Descent descent;
    uf_sparse wide;
    int *places;
} Context;

/* Lists the unused features that would enter at this penalty. The gradient is 0 at the used ones. */
static int list_entering(Context *context, const float *gradient, double penalty) {
    int count = largest_entries(gradient, context->splits->design.columns, context->batch, context->places);
    int entering = 0;
    for (int k = 0; k < count; k++)
        if (fabsf(gradient[context->places[k]]) > penalty * (1 + 1e-4))
            context->places[entering++] = context->places[k];
    return entering;
}

static void solve(Context *context, int split, Search *search, int entering) {
    uf_sparse *wide = &context->wide, *x = &search->x;
    point_widen(x, context->places, entering, wide);
    splits_restrict(context->splits, split, wide, &context->restriction);
    lasso_solve(&context->descent, &context->restriction.cost, search->penalty, &context->restriction.x);
    x->count = 0;
    for (int k = 0; k < wide->count; k++)
        if (wide->value[k] != 0 || k == wide->count - 1) {
            x->index[x->count] = wide->index[k];
            x->value[x->count++] = wide->value[k];
        }
}

/* Takes note of a solved penalty and picks the next. `fit` is the lowest so far within the sparsity. */
static void next_penalty(Search *search, Fit *fit, int sparsity) {
    if (search->x.count - 1 <= sparsity) {
        point_copy(&fit->x, &search->x);
        fit->penalty = search->penalty;
    } else {
        search->too_low = search->penalty;
    }
    double close = fit->x.count - 1 == sparsity ? 0.98 : 0.9995;
    search->done = search->too_low >= close * fit->penalty || fit->penalty <= LOWEST_PENALTY;
    search->penalty = search->too_low > 0 ? sqrt(search->too_low * fit->penalty) : STEP_DOWN * fit->penalty;
}

static void advance(Context *context, int split, Search *search, Fit *fit) {
    int columns = context->splits->design.columns;
    float *gradient = matrix_row(context->splits->gradients, split);
    for (int k = 0; k < search->x.count - 1; k++)
        gradient[search->x.index[k]] = 0;
    if (search->penalty == 0) /* the lowest at which the model is empty */
        for (int j = 0; j < columns; j++)
            search->penalty = MAX(search->penalty, fabsf(gradient[j])); /* fmax crashes GCC 12 on Arm */
    int entering = list_entering(context, gradient, search->penalty);
    bool overflows = search->x.count - 1 > context->sparsity + context->batch;
    if (entering == 0 || overflows) {
        next_penalty(search, fit, context->sparsity);
        if (overflows)
            point_copy(&search->x, &fit->x);
        entering = overflows ? 0 : list_entering(context, gradient, search->penalty);
    }
    if (!search->done)
        solve(context, split, search, entering);
}

static void begin(Context *context, int split, const Fit *start, Search *search, Fit *fit) {
    if (start) {
        point_copy(&search->x, &start->x);
        search->penalty = start->penalty;
    } else {
        search->x.count = 1;
        search->x.index[0] = context->splits->design.columns;
        solve(context, split, search, 0);
    }
    point_copy(&fit->x, &search->x);
    fit->penalty = search->penalty;
}

bool fit_l1(Arena *scratch, Splits *splits, const uf_grasp_options *options, double ridge, const Fit *start,
            Fit *fits) {
    int batch = options->sparsity + SPARE;
    int capacity = MIN(options->sparsity + 2 * batch, splits->design.columns) + 1;
    Context context = {.splits = splits,
                       .sparsity = options->sparsity,
                       .batch = batch,
                       .restriction = restriction_new(scratch, splits, capacity, ridge),
                       .descent = descent_new(scratch, capacity, true),
                       .wide = point_new(scratch, capacity),
                       .places = ARENA_NEW(scratch, int, batch + 1)};
    const uf_sparse **models = ARENA_NEW(scratch, const uf_sparse *, splits->count);
    Search *searches = ARENA_NEW(scratch, Search, splits->count);
    for (int s = 0; searches && s < splits->count; s++)
        searches[s].x = point_new(scratch, capacity);
    if (!searches || scratch->failed)
        return false;

    for (int s = 0; s < splits->count; s++) {
        begin(&context, s, start ? &start[s] : NULL, &searches[s], &fits[s]);
        models[s] = &searches[s].x;
    }
    for (int round = 0, running = splits->count; running > 0 && round < MAX_ROUNDS; round++) {
        splits_gradients(splits, models, ridge);
        for (int s = 0; s < splits->count; s++) {
            if (!models[s])
                continue;
            advance(&context, s, &searches[s], &fits[s]);
            if (searches[s].done)
                models[s] = NULL, running--;
        }
    }
    return true;
}

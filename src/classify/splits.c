#include "classify/splits.h"

#include "base/error.h"

#include <string.h>

typedef struct Moments {
    double count, mean, squares; /* squares: of the deviations from the mean, summed */
} Moments;

/* Chan, Golub and LeVeque's update. Equal values keep their squares at exactly 0. */
static Moments moments_merge(Moments a, Moments b) {
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double gap = b.mean - a.mean, share = b.count / (a.count + b.count);
    return (Moments){a.count + b.count, a.mean + gap * share,
                     a.squares + b.squares + gap * gap * a.count * share};
}

static Moments moments_of(const float *values, size_t count) {
    if (count == 0)
        return (Moments){0};
    double sum = 0, squares = 0, first = values[0];
    for (size_t k = 0; k < count; k++) {
        sum += values[k] - first;
        squares += (values[k] - first) * (values[k] - first);
    }
    return (Moments){count, first + sum / count, squares - sum * sum / count};
}

static bool trains_on(const Split *split, int fold) {
    return fold != split->left_out[0] && fold != split->left_out[1];
}

static void standardise_column(Splits *splits, int column) {
    const Design *design = &splits->design;
    const Folds *folds = &splits->folds;
    Moments of_fold[MAX_FOLDS];
    size_t k = design->start[column];
    for (int f = 0; f < folds->count; f++) {
        size_t first = k, size = folds->start[f + 1] - folds->start[f];
        if (!design->rows)
            k += size;
        else
            while (k < design->start[column + 1] && design->rows[k] < folds->start[f + 1])
                k++;
        Moments zeros = {.count = size - (k - first)};
        of_fold[f] = moments_merge(moments_of(design->values + first, k - first), zeros);
    }
    for (Split *split = splits->split; split < splits->split + splits->count; split++) {
        Moments all = {0};
        for (int f = 0; f < folds->count; f++)
            if (trains_on(split, f))
                all = moments_merge(all, of_fold[f]);
        split->mean[column] = all.mean;
        split->scale[column] = all.squares > 0 ? sqrt(all.count / all.squares) : 0;
    }
}

static void add_split(Arena *arena, Splits *splits, int first, int second) {
    Split *split = &splits->split[splits->count++];
    *split = (Split){.left_out = {first, second},
                     .mean = ARENA_NEW(arena, double, splits->design.columns),
                     .scale = ARENA_NEW(arena, double, splits->design.columns)};
    for (int f = 0; f < splits->folds.count; f++)
        if (trains_on(split, f))
            split->samples += splits->folds.start[f + 1] - splits->folds.start[f];
}

static bool allocate(Arena *arena, Splits *splits) {
    int folds = splits->folds.count;
    size_t count = 1 + folds * (folds + 1) / 2, samples = splits->design.samples;
    splits->split = ARENA_NEW(arena, Split, count);
    splits->positive = ARENA_NEW(arena, bool, samples);
    splits->column = ARENA_NEW(arena, float, samples);
    splits->margins = ARENA_NEW(arena, double, samples);
    splits->residuals = matrix_new(arena, (int)count, splits->design.samples);
    splits->gradients = matrix_new(arena, (int)count, splits->design.columns);
    if (arena->failed)
        return false;
    for (int f = -1; f < folds; f++)
        add_split(arena, splits, f, -1);
    for (int f = 0; f < folds; f++)
        for (int g = f + 1; g < folds; g++)
            add_split(arena, splits, f, g);
    return !arena->failed;
}

uf_status splits_make(Arena *arena, const Dataset *data, int folds, uint32_t seed, Splits *splits,
                      uf_error *error) {
    *splits = (Splits){0};
    uf_status status = dataset_check(data, error);
    if (status == UF_OK)
        status = folds_make(arena, data, folds, seed, &splits->folds, error);
    if (status == UF_OK)
        status = design_make(arena, data, &splits->folds, &splits->design, error);
    if (status != UF_OK)
        return status;
    if (!allocate(arena, splits))
        return OUT_OF_MEMORY(error);
    for (int i = 0; i < data->samples; i++)
        splits->positive[i] = data->positive[splits->folds.order[i]];
    for (int j = 0; j < splits->design.columns; j++)
        standardise_column(splits, j);
    return UF_OK;
}

const double *splits_margins(Splits *splits, int split, const uf_sparse *x) {
    const Split *set = &splits->split[split];
    double *margins = splits->margins;
    int samples = splits->design.samples;
    for (int i = 0; i < samples; i++)
        margins[i] = x->value[x->count - 1];
    for (int k = 0; k < x->count - 1; k++) {
        const float *column = design_column(&splits->design, x->index[k], splits->column);
        double mean = set->mean[x->index[k]], weight = x->value[k] * set->scale[x->index[k]];
        for (int i = 0; i < samples; i++)
            margins[i] += weight * (column[i] - mean);
    }
    return margins;
}

/* Centred residuals have the same product with a stored column as the residuals have with a centred one. */
static void fill_residuals(Splits *splits, int split, const uf_sparse *x) {
    const Split *set = &splits->split[split];
    const Folds *folds = &splits->folds;
    splits_margins(splits, split, x);
    double *slope = splits->margins, sum = 0;
    for (int f = 0; f < folds->count; f++)
        for (int i = folds->start[f]; trains_on(set, f) && i < folds->start[f + 1]; i++) {
            slope[i] = logistic_probability(slope[i]) - splits->positive[i];
            sum += slope[i];
        }
    float *residuals = matrix_row(splits->residuals, split);
    for (int f = 0; f < folds->count; f++)
        for (int i = folds->start[f]; trains_on(set, f) && i < folds->start[f + 1]; i++)
            residuals[i] = (float)((slope[i] - sum / set->samples) / set->samples);
}

void splits_gradients(Splits *splits, const uf_sparse *const *models, double ridge) {
    for (int s = 0; s < splits->count; s++)
        if (models[s])
            fill_residuals(splits, s, models[s]);
    /* Skipped splits stay in the product: with a constant shape, every row is always rounded alike. */
    design_multiply(&splits->design, splits->residuals, splits->gradients);
    for (int s = 0; s < splits->count; s++) {
        if (!models[s])
            continue;
        float *gradient = matrix_row(splits->gradients, s);
        for (int j = 0; j < splits->design.columns; j++)
            gradient[j] = (float)(gradient[j] * splits->split[s].scale[j]);
        for (int k = 0; k < models[s]->count - 1; k++)
            gradient[models[s]->index[k]] += (float)(ridge * models[s]->value[k]);
    }
}

Restriction restriction_new(Arena *arena, const Splits *splits, int capacity, double ridge) {
    Restriction restriction = {.glm = glm_new(arena, true, splits->design.samples, capacity - 1, ridge),
                               .x.index = ARENA_NEW(arena, int, capacity)};
    for (int k = 0; restriction.x.index && k < capacity; k++)
        restriction.x.index[k] = k;
    return restriction;
}

void splits_restrict(Splits *splits, int split, const uf_sparse *x, Restriction *restriction) {
    const Split *set = &splits->split[split];
    const Folds *folds = &splits->folds;
    Glm *glm = &restriction->glm;
    glm->rows = set->samples;
    glm->dimension = x->count - 1;
    double *to = glm->columns, *target = glm->target;
    for (int k = 0; k < glm->dimension; k++) {
        const float *column = design_column(&splits->design, x->index[k], splits->column);
        double mean = set->mean[x->index[k]], scale = set->scale[x->index[k]];
        for (int f = 0; f < folds->count; f++)
            for (int i = folds->start[f]; trains_on(set, f) && i < folds->start[f + 1]; i++)
                *to++ = (column[i] - mean) * scale;
    }
    for (int f = 0; f < folds->count; f++)
        for (int i = folds->start[f]; trains_on(set, f) && i < folds->start[f + 1]; i++) {
            *to++ = 1;
            *target++ = splits->positive[i];
        }
    restriction->cost = glm_cost(glm);
    restriction->x.count = x->count;
    restriction->x.value = x->value;
}

void splits_export(const Splits *splits, int split, const uf_sparse *x, LinearModel *model) {
    const Split *set = &splits->split[split];
    model->weights.count = x->count - 1;
    model->intercept = x->value[x->count - 1];
    for (int k = 0; k < x->count - 1; k++) {
        const Origin *origin = &splits->design.origin[x->index[k]];
        double weight = x->value[k] * set->scale[x->index[k]];
        model->weights.index[k] = origin->feature;
        model->weights.value[k] = weight / origin->span;
        model->intercept -= weight * (set->mean[x->index[k]] + origin->pivot / origin->span);
    }
}

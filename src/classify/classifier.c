#include "classify/classifier.h"

#include "base/common.h"
#include "base/error.h"
#include "classify/fitters.h"

#include <string.h>

/* Separable classes have no best fit without a ridge. This one makes it exist, and barely moves the others.
 */
static const double LEAST_RIDGE = 1e-6;
enum { PATIENCE = 2, MAX_ITERATIONS = 50 };

const double CLASSIFY_RIDGES[DEFAULT_RIDGES] = {0.001, 0.01, 0.1};

typedef struct Rung {
    ClassifySettings settings;
    Fit *fits; /* (splits) */
    struct Rung *next;
} Rung;

struct Classifier {
    Arena *arena;
    Splits splits;
    bool *positive; /* (samples), in the data's order */
    Rung *rungs;
};

uf_status classifier_create(Arena *arena, const Dataset *data, int folds, uint32_t seed,
                            Classifier **classifier, uf_error *error) {
    Splits splits;
    uf_status status = splits_make(arena, data, folds, seed, &splits, error);
    if (status != UF_OK)
        return status;
    *classifier = ARENA_NEW(arena, Classifier, 1);
    bool *positive = ARENA_NEW(arena, bool, data->samples);
    if (arena->failed)
        return OUT_OF_MEMORY(error);
    for (int i = 0; i < data->samples; i++)
        positive[i] = data->positive[i];
    **classifier = (Classifier){.arena = arena, .splits = splits, .positive = positive};
    return UF_OK;
}

Truth classifier_truth(const Classifier *classifier) {
    const Folds *folds = &classifier->splits.folds;
    return (Truth){folds->samples, classifier->positive, folds->fold};
}

/* 1, 2, 5, 10, 20, 50, ... */
static long ladder(int rung) {
    long sparsity = (long[]){1, 2, 5}[rung % 3];
    for (int decade = 0; decade < rung / 3; decade++)
        sparsity *= 10;
    return sparsity;
}

Capacity classifier_capacity(const Classifier *classifier) {
    return (Capacity){classifier->splits.design.samples, classifier->splits.design.columns};
}

int capacity_sparsities(Capacity capacity, int sparsities[DEFAULT_SPARSITIES]) {
    int count = 0;
    for (int last = 0; count < DEFAULT_SPARSITIES && last < capacity.columns; count++) {
        last = (int)MIN(ladder(count), capacity.columns);
        if (last > capacity.samples / 3)
            break;
        sparsities[count] = last;
    }
    return count;
}

uf_status capacity_check(Capacity capacity, int sparsity, uf_error *error) {
    if (sparsity > capacity.columns)
        return BAD_INPUT(error,
                         "sparsity %d is more than the data supports: only %d of its features vary and are "
                         "not copies of another",
                         sparsity, capacity.columns);
    if (sparsity >= capacity.samples)
        return BAD_INPUT(error,
                         "sparsity %d is more than the data supports: %d samples determine at most %d "
                         "coefficients and an intercept",
                         sparsity, capacity.samples, capacity.samples - 1);
    return UF_OK;
}

/* Returns the fits, in `home`, or NULL if memory ran out. */
static Fit *fit_splits(Splits *splits, const ClassifySettings *settings, const Fit *start, Arena *home) {
    Fit *fits = ARENA_NEW(home, Fit, splits->count);
    for (int s = 0; fits && s < splits->count; s++)
        fits[s] = (Fit){point_new(home, settings->sparsity + 1), NAN};
    if (home->failed)
        return NULL;
    uf_grasp_options options = {settings->sparsity, settings->step, settings->debias, MAX_ITERATIONS,
                                PATIENCE};
    Fitter *fitter = settings->method == CLASSIFY_L1 ? fit_l1 : fit_grasp;
    Arena scratch = {0};
    bool fitted = fitter(&scratch, splits, &options, fmax(settings->ridge, LEAST_RIDGE), start, fits);
    arena_free(&scratch);
    return fitted ? fits : NULL;
}

static bool settings_equal(const ClassifySettings *a, const ClassifySettings *b) {
    return a->method == b->method && a->sparsity == b->sparsity && a->ridge == b->ridge &&
           a->step == b->step && a->debias == b->debias;
}

static const Fit *rung_fits(Classifier *classifier, const ClassifySettings *settings, const Fit *below) {
    for (const Rung *rung = classifier->rungs; rung; rung = rung->next)
        if (settings_equal(&rung->settings, settings))
            return rung->fits;
    Rung *rung = ARENA_NEW(classifier->arena, Rung, 1);
    Fit *fits = fit_splits(&classifier->splits, settings, below, classifier->arena);
    if (rung && fits) {
        *rung = (Rung){*settings, fits, classifier->rungs};
        classifier->rungs = rung;
    }
    return fits;
}

static const Fit *climb(Classifier *classifier, const ClassifySettings *settings, Arena *scratch) {
    const Fit *fits = NULL;
    ClassifySettings reached = *settings;
    for (int rung = 0; ladder(rung) <= settings->sparsity; rung++) {
        reached.sparsity = (int)ladder(rung);
        fits = rung_fits(classifier, &reached, fits);
        if (!fits)
            return NULL;
    }
    return reached.sparsity == settings->sparsity ? fits
                                                  : fit_splits(&classifier->splits, settings, fits, scratch);
}

static void predict_left_out(Splits *splits, const Fit *fits, double *margins, double *inner_loss) {
    const Folds *folds = &splits->folds;
    for (int s = 1; s < splits->count; s++) {
        const double *all = splits_margins(splits, s, &fits[s].x);
        const int *left_out = splits->split[s].left_out;
        for (int side = 0; side < 2 && left_out[side] >= 0; side++) {
            int tested = left_out[side], outer = left_out[1 - side];
            for (int i = folds->start[tested]; i < folds->start[tested + 1]; i++)
                if (outer < 0)
                    margins[folds->order[i]] = all[i];
                else
                    inner_loss[outer] +=
                        logistic_loss(all[i], splits->positive[i]) / splits->split[1 + outer].samples;
        }
    }
}

static void count_selections(const Fit *fits, int folds, double *frequency) {
    for (int k = 0; k < fits[0].x.count - 1; k++) {
        int chosen = 0;
        for (const Fit *fit = fits + 1; fit <= fits + folds; fit++)
            for (int j = 0; j < fit->x.count; j++)
                chosen += fit->x.index[j] == fits[0].x.index[k];
        frequency[k] = (double)chosen / folds;
    }
}

static uf_status summarise(Classifier *classifier, const ClassifySettings *settings, const Fit *fits,
                           Arena *results, ClassifyOutcome *outcome, uf_error *error) {
    Splits *splits = &classifier->splits;
    Truth labels = classifier_truth(classifier);
    double *margins = ARENA_NEW(results, double, labels.samples);
    double *inner_loss = ARENA_NEW(results, double, splits->folds.count);
    *outcome = (ClassifyOutcome){.model.weights = point_new(results, settings->sparsity),
                                 .standardised = ARENA_NEW(results, double, settings->sparsity),
                                 .frequency = ARENA_NEW(results, double, settings->sparsity),
                                 .penalty = fits[0].penalty};
    if (results->failed)
        return OUT_OF_MEMORY(error);
    splits_export(splits, 0, &fits[0].x, &outcome->model);
    memcpy(outcome->standardised, fits[0].x.value, sizeof(double) * outcome->model.weights.count);
    count_selections(fits, splits->folds.count, outcome->frequency);
    predict_left_out(splits, fits, margins, inner_loss);
    uf_status status = scores_compute(&labels, margins, &outcome->cv, error);
    outcome->candidate =
        (Candidate){settings->sparsity, settings->ridge, outcome->cv.loss, inner_loss, margins};
    return status;
}

uf_status classifier_run(Classifier *classifier, const ClassifySettings *settings, Arena *results,
                         ClassifyOutcome *outcome, uf_error *error) {
    uf_status status = capacity_check(classifier_capacity(classifier), settings->sparsity, error);
    if (status != UF_OK)
        return status;
    Arena scratch = {0};
    const Fit *fits = climb(classifier, settings, &scratch);
    status = fits ? summarise(classifier, settings, fits, results, outcome, error) : OUT_OF_MEMORY(error);
    arena_free(&scratch);
    return status;
}

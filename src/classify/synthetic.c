#include "classify/synthetic.h"

#include "base/error.h"
#include "base/random.h"
#include "greedy/glm.h"

#include <stdlib.h>

enum { PART_FEATURES, PART_LABEL, PART_SUPPORT, PART_WEIGHTS };

static bool draw_truth(Arena *arena, const SyntheticSettings *settings, float *normals, uf_sparse *truth) {
    int *place = ARENA_NEW(arena, int, settings->features);
    *truth = point_new(arena, settings->informative);
    if (arena->failed)
        return false;
    random_permutation((Draw){settings->seed, PURPOSE_MATRIX, 0, PART_SUPPORT}, settings->features, place);
    random_normal((Draw){settings->seed, PURPOSE_MATRIX, 0, PART_WEIGHTS}, settings->informative, normals);
    for (int j = 0; j < settings->features; j++)
        if (place[j] < settings->informative) {
            truth->index[truth->count] = j;
            truth->value[truth->count++] = normals[place[j]];
        }
    return true;
}

static bool draw_samples(Arena *arena, const SyntheticSettings *settings, Purpose purpose, float *normals,
                         const LinearModel *truth, Dataset *data) {
    int samples = purpose == PURPOSE_TEST ? settings->test_samples : settings->samples;
    size_t features = settings->features;
    double *values = ARENA_NEW(arena, double, (samples * features));
    double *margins = ARENA_NEW(arena, double, samples);
    bool *positive = ARENA_NEW(arena, bool, samples);
    if (arena->failed)
        return false;
    *data = (Dataset){samples, settings->features, values, features, 1, .positive = positive};
    double rho = settings->correlation, fresh = sqrt(1 - rho * rho);
    for (int i = 0; i < samples; i++) {
        double *row = values + i * features;
        random_normal((Draw){settings->seed, purpose, i, PART_FEATURES}, settings->features, normals);
        for (size_t j = 0; j < features; j++)
            row[j] = j == 0 ? normals[0] : rho * row[j - 1] + fresh * normals[j];
    }
    dataset_margins(data, truth, margins);
    for (int i = 0; i < samples; i++) {
        uint32_t bits = 0;
        random_bits((Draw){settings->seed, purpose, i, PART_LABEL}, 1, &bits);
        positive[i] = bits * 0x1p-32 < logistic_probability(margins[i]);
    }
    return true;
}

uf_status synthetic_make(Arena *arena, const SyntheticSettings *settings, Synthetic *synthetic,
                         uf_error *error) {
    if (settings->samples < 1 || settings->test_samples < 1 || settings->features < 1)
        return BAD_INPUT(error, "synthetic data needs at least one sample, one test sample and one feature");
    if (settings->informative < 0 || settings->informative > settings->features)
        return BAD_INPUT(error, "%d informative features is not between 0 and the number of features, %d",
                         settings->informative, settings->features);
    if (!(fabs(settings->correlation) < 1))
        return BAD_INPUT(error, "correlation %g is not strictly between -1 and 1", settings->correlation);
    *synthetic = (Synthetic){0};
    float *normals = ARENA_NEW(arena, float, settings->features);
    bool drawn =
        draw_truth(arena, settings, normals, &synthetic->truth.weights) &&
        draw_samples(arena, settings, PURPOSE_TRAIN, normals, &synthetic->truth, &synthetic->train) &&
        draw_samples(arena, settings, PURPOSE_TEST, normals, &synthetic->truth, &synthetic->test);
    return drawn ? UF_OK : OUT_OF_MEMORY(error);
}

static void compare_weights(const uf_sparse *truth, const uf_sparse *found, Recovery *recovery) {
    double error = 0, size = 0, shared = 0;
    for (int t = 0, f = 0; t < truth->count || f < found->count;) {
        bool is_true = t < truth->count && (f == found->count || truth->index[t] <= found->index[f]);
        bool is_found = f < found->count && (t == truth->count || found->index[f] <= truth->index[t]);
        double wanted = is_true ? truth->value[t++] : 0, got = is_found ? found->value[f++] : 0;
        error += (got - wanted) * (got - wanted);
        size += wanted * wanted;
        shared += is_true && is_found;
    }
    recovery->estimation_error = truth->count > 0 ? sqrt(error / size) : NAN;
    recovery->support_recovery = truth->count > 0 ? shared / truth->count : NAN;
}

uf_status synthetic_assess(const Synthetic *synthetic, const LinearModel *model, Recovery *recovery,
                           uf_error *error) {
    const Dataset *test = &synthetic->test;
    double *margins = calloc(test->samples, sizeof *margins);
    if (!margins)
        return OUT_OF_MEMORY(error);
    compare_weights(&synthetic->truth.weights, &model->weights, recovery);
    dataset_margins(test, model, margins);
    Truth labels = {test->samples, test->positive, NULL};
    uf_status status = scores_compute(&labels, margins, &recovery->test, error);
    free(margins);
    return status;
}

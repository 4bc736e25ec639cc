#include "job/task.h"
#include "methods/registry.h"
#include "network/storage.h"
#include "train/trainer.h"

static const char *keys_of(const char *name) {
    const Method *method = method_find(name);
    return method ? method->keys : NULL;
}

static int count(const Settings *point) {
    (void)point;
    return 1;
}

static uf_status complete(FileChecks *checks, Settings point, Variants *variants, uf_error *error) {
    const char *read = keys_of(point.method);
    uf_status status = files_resolve(checks, &point, error);
    if (!status && point.files[SET_TRAINING].signals && word_listed(read, "sparsity") &&
        point.sparsity == UNSET)
        status = files_suggest_sparsity(&point, error);
    if (status)
        return status;
    checks->at_fault = key_find("sparsity");
    if (point.sparsity > MIN(point.m, point.n))
        return BAD_INPUT(error, "sparsity %d is more than %d measurements of %d unknowns can determine",
                         point.sparsity, point.m, point.n);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->default_for && word_listed(read, key->name) && !key_is_set(key, &point))
            key_put(key, &point, key->default_for(&point));
    variants->each[variants->count++] = point;
    return UF_OK;
}

/* The method's and the recipe's revisions in one number. */
static int revision(const Settings *settings) {
    return 1000 * method_find(settings->method)->revision +
           (settings->recipe ? recipe_find(settings->recipe)->revision : 0);
}

static Network layout_of(const Settings *settings) {
    Network network;
    network_lay_out(&network, method_find(settings->method), settings, MIN(settings->m, settings->n));
    return network;
}

/* For one sample through every layer. */
static double forward_cost(const Network *network) {
    double weights = (double)network->settings.m * network->settings.n;
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count; tensor++)
        if (tensor->spec->role == ROLE_MATRIX)
            weights += 0.25 * (double)matrix_floats(tensor->shape);
    return weights * network->layers;
}

static double cost(const Settings *settings) {
    Network network = layout_of(settings);
    double samples = (double)settings->test_samples + settings->validation_samples;
    if (settings->recipe)
        samples +=
            2 * recipe_expected_steps(recipe_find(settings->recipe), &network) * settings_batch(settings);
    return samples * forward_cost(&network);
}

static double memory_bytes(const Settings *settings, int ranks) {
    Network network = layout_of(settings);
    double running =
        settings->recipe ? trainer_bytes(&network, ranks) : pass_bytes(&network, EVALUATION_SAMPLES, false);
    return problem_bytes(settings) + sizeof(float) * (double)network.size +
           fmax(running, (double)network_stored_bytes(&network));
}

static double stored_bytes(const Settings *settings, bool with_weights) {
    const double small_arrays = 8000;
    Network network = layout_of(settings);
    return small_arrays + (with_weights ? (double)network_stored_bytes(&network) : 0);
}

static double problem_stored_bytes(const Settings *settings) {
    double m = settings->m, n = settings->n;
    return sizeof(float) * (m * n + (m + n) * settings->test_samples);
}

/* A rank needs enough samples to fill its vectors, and enough work to outweigh the messages. */
static int useful_ranks(const Settings *settings) {
    const double least_samples = 32, least_work = 1e7;
    Network network = layout_of(settings);
    double batch = settings_batch(settings);
    return (int)fmax(1, fmin(batch / least_samples, batch * forward_cost(&network) / least_work));
}

const Task recovery_task = {
    .sides = {"m", "n"},
    .keys_of = keys_of,
    .count = count,
    .complete = complete,
    .revision = revision,
    .cost = cost,
    .memory_bytes = memory_bytes,
    .stored_bytes = stored_bytes,
    .problem_stored_bytes = problem_stored_bytes,
    .useful_ranks = useful_ranks,
};

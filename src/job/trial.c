#include "job/trial.h"

#include "methods/registry.h"
#include "network/storage.h"
#include "settings/keys.h"
#include "train/trainer.h"

/* The method's and the recipe's revisions in one number. */
static int revision_of(const Settings *settings) {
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

static double cost_of(const Settings *settings) {
    Network network = layout_of(settings);
    double samples = (double)settings->test_samples + settings->validation_samples;
    if (settings->recipe)
        samples +=
            2 * recipe_expected_steps(recipe_find(settings->recipe), &network) * settings_batch(settings);
    return samples * forward_cost(&network);
}

/* Keys that are not set leave no trace, so adding a key to the program changes no id. */
Trial trial_of(const Settings *settings) {
    uint64_t hashes[] = {[SCOPE_PROBLEM] = HASH_START, [SCOPE_MODEL] = HASH_START};
    Word word;
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->scope != SCOPE_EXECUTION && key->offset != offsetof(Settings, seed) &&
            key_is_set(key, settings))
            hashes[key->scope] =
                hash_text(hash_text(hashes[key->scope], key->name), key_identity(key, settings, &word));
    uint64_t problem = hashes[SCOPE_PROBLEM];
    uint64_t config = hash_text(hash_text(hashes[SCOPE_MODEL], hash_id(problem).text),
                                format_real(revision_of(settings)).text);
    Word seed = format_real(settings->seed);
    return (Trial){.settings = *settings,
                   .id = hash_id(hash_text(config, seed.text)),
                   .problem = hash_id(hash_text(problem, seed.text)),
                   .config = hash_id(config),
                   .problem_config = hash_id(problem),
                   .cost = cost_of(settings)};
}

bool trial_is_trained(const Trial *trial) {
    return trial->settings.recipe != NULL;
}

double trial_memory_bytes(const Trial *trial, int ranks) {
    Network network = layout_of(&trial->settings);
    double running = trial_is_trained(trial) ? trainer_bytes(&network, ranks)
                                             : pass_bytes(&network, EVALUATION_SAMPLES, false);
    return problem_bytes(&trial->settings) + sizeof(float) * (double)network.size +
           fmax(running, (double)network_stored_bytes(&network));
}

double trial_stored_bytes(const Trial *trial, bool with_weights) {
    const double small_arrays = 8000;
    Network network = layout_of(&trial->settings);
    return small_arrays + (with_weights ? (double)network_stored_bytes(&network) : 0);
}

double trial_problem_stored_bytes(const Trial *trial) {
    double m = trial->settings.m, n = trial->settings.n;
    return sizeof(float) * (m * n + (m + n) * trial->settings.test_samples);
}

/* A rank needs enough samples to fill its vectors, and enough work to outweigh the messages. */
int trial_useful_ranks(const Trial *trial) {
    const double least_samples = 32, least_work = 1e7;
    if (!trial_is_trained(trial))
        return 1;
    Network network = layout_of(&trial->settings);
    double batch = settings_batch(&trial->settings);
    return (int)fmax(1, fmin(batch / least_samples, batch * forward_cost(&network) / least_work));
}

void trial_describe(const Trial *trial, Record *row) {
    record_text(row, "id", trial->id.text);
    record_text(row, "problem", trial->problem.text);
    record_text(row, "config", trial->config.text);
    record_text(row, "problem_config", trial->problem_config.text);
    record_integer(row, "position", trial->position);
    record_integer(row, "revision", revision_of(&trial->settings));
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->scope != SCOPE_EXECUTION)
            key_record(key, &trial->settings, row);
}

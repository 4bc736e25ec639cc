#include "job/trial.h"

#include "job/task.h"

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
                                format_real(task_of(settings)->revision(settings)).text);
    Word seed = format_real(settings->seed);
    return (Trial){.settings = *settings,
                   .id = hash_id(hash_text(config, seed.text)),
                   .problem = hash_id(hash_text(problem, seed.text)),
                   .config = hash_id(config),
                   .problem_config = hash_id(problem),
                   .cost = task_of(settings)->cost(settings)};
}

bool trial_is_trained(const Trial *trial) {
    return trial->settings.recipe != NULL;
}

double trial_memory_bytes(const Trial *trial, int ranks) {
    return task_of(&trial->settings)->memory_bytes(&trial->settings, ranks);
}

double trial_stored_bytes(const Trial *trial, bool with_weights) {
    return task_of(&trial->settings)->stored_bytes(&trial->settings, with_weights);
}

double trial_problem_stored_bytes(const Trial *trial) {
    return task_of(&trial->settings)->problem_stored_bytes(&trial->settings);
}

int trial_useful_ranks(const Trial *trial) {
    return trial_is_trained(trial) ? task_of(&trial->settings)->useful_ranks(&trial->settings) : 1;
}

void trial_describe(const Trial *trial, Record *row) {
    record_text(row, "id", trial->id.text);
    record_text(row, "problem", trial->problem.text);
    record_text(row, "config", trial->config.text);
    record_text(row, "problem_config", trial->problem_config.text);
    record_integer(row, "position", trial->position);
    record_integer(row, "revision", task_of(&trial->settings)->revision(&trial->settings));
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->scope != SCOPE_EXECUTION)
            key_record(key, &trial->settings, row);
}

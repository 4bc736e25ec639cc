#include "base/common.h"
#include "classify/folds.h"
#include "classify/methods.h"
#include "job/task.h"
#include "job/trial.h"
#include "settings/file_value.h"

_Static_assert(DEFAULT_SPARSITIES *DEFAULT_RIDGES <= MAX_VARIANTS, "raise MAX_VARIANTS");

typedef struct DataCheck {
    Settings asked;
    const char *data, *labels; /* with their contents */
    Census census;
    struct DataCheck *previous;
} DataCheck;

static const char *keys_of(const char *name) {
    const ClassMethod *method = class_method_find(name);
    return method ? method->keys : NULL;
}

static int count(const Settings *point) {
    return (point->sparsity == UNSET ? DEFAULT_SPARSITIES : 1) * (isnan(point->ridge) ? DEFAULT_RIDGES : 1);
}

static const char *with_contents(Arena *arena, const char *value, const Census *census) {
    if (!value)
        return NULL;
    FileValue file = file_value_unpack(value);
    file.contents = (FileContents){census->digest, census->capacity.samples, census->features};
    return file_value_pack(arena, &file);
}

static uf_status add_check(FileChecks *checks, const Settings *point, uf_error *error) {
    NamedProblem *opened = checks->opened;
    class_problem_free(opened->problem);
    opened->id = (Id){""};
    uf_status status = class_problem_open(&opened->problem, point, error);
    DataCheck *check = ARENA_NEW(checks->arena, DataCheck, 1);
    if (!check)
        return OUT_OF_MEMORY(error);
    if (status)
        return status;
    const Census *census = &opened->problem->census;
    *check = (DataCheck){*point, with_contents(checks->arena, point->data, census),
                         with_contents(checks->arena, point->labels, census), *census, checks->last_data};
    checks->last_data = check;
    return checks->arena->failed ? OUT_OF_MEMORY(error) : UF_OK;
}

static bool same_data(const Settings *a, const Settings *b) {
    return a->data == b->data && a->labels == b->labels && a->folds == b->folds &&
           a->samples_in == b->samples_in;
}

static uf_status resolve_data(FileChecks *checks, Settings *point, Capacity *capacity, uf_error *error) {
    checks->at_fault = key_find("data");
    const DataCheck *check = checks->last_data;
    while (check && !same_data(&check->asked, point))
        check = check->previous;
    uf_status status = check ? UF_OK : add_check(checks, point, error);
    if (status)
        return status;
    check = check ? check : checks->last_data;
    *capacity = check->census.capacity;
    point->data = check->data;
    point->labels = check->labels;
    point->samples = capacity->samples;
    point->features = check->census.features;
    point->folds = check->census.folds;
    point->test_samples = UNSET;
    if (!*checks->opened->id.text)
        checks->opened->id = trial_of(point).problem;
    return UF_OK;
}

static uf_status resolve_synthetic(FileChecks *checks, Settings *point, Capacity *capacity, uf_error *error) {
    checks->at_fault = key_find(point->labels ? "labels" : "informative");
    if (point->labels)
        return BAD_INPUT(error, "needs data too: the samples that they belong to");
    if (point->informative > point->features)
        return BAD_INPUT(error, "%d is more than the %d features", point->informative, point->features);
    *capacity = (Capacity){point->samples, point->features};
    point->folds = point->folds == UNSET ? USUAL_FOLDS : point->folds;
    return UF_OK;
}

static uf_status complete(FileChecks *checks, Settings point, Variants *variants, uf_error *error) {
    Capacity capacity = {0};
    uf_status status = (point.data ? resolve_data : resolve_synthetic)(checks, &point, &capacity, error);
    if (status)
        return status;
    int sparsities[DEFAULT_SPARSITIES] = {point.sparsity};
    int rungs = point.sparsity == UNSET ? capacity_sparsities(capacity, sparsities) : 1;
    for (int r = 0; r < (isnan(point.ridge) ? DEFAULT_RIDGES : 1); r++)
        for (int s = 0; s < rungs; s++) {
            Settings *variant = &variants->each[variants->count++];
            *variant = point;
            variant->sparsity = sparsities[s];
            variant->ridge = isnan(point.ridge) ? CLASSIFY_RIDGES[r] : point.ridge;
        }
    checks->at_fault = key_find("sparsity");
    return capacity_check(capacity, sparsities[rungs - 1], error);
}

static int revision(const Settings *settings) {
    return 1000 * class_method_find(settings->method)->revision;
}

static double fit_count(const Settings *settings) {
    return 1 + settings->folds * (settings->folds + 1) / 2.0;
}

/* The same for all trials of a problem, so that they run together and share their warm starts. */
static double cost(const Settings *settings) {
    const double iterations = 10;
    return iterations * fit_count(settings) * settings->samples * settings->features;
}

/* A user's values are left out: they may be sparse, and the job has loaded them already. */
static double memory_bytes(const Settings *settings, int ranks) {
    (void)ranks;
    double samples = settings->samples, features = settings->features,
           widest = fmin(3.0 * settings->sparsity, features);
    double values = settings->data ? 0 : (12 * samples + 8.0 * settings->test_samples) * features;
    return values + fit_count(settings) * (20 * features + 4 * samples) + 16 * widest * (widest + samples);
}

static double stored_bytes(const Settings *settings, bool with_weights) {
    (void)with_weights;
    const double small_arrays = 4000;
    return small_arrays + sizeof(double) * (4.0 * settings->sparsity + settings->samples);
}

static double problem_stored_bytes(const Settings *settings) {
    const double name_bytes = 48;
    return name_bytes * ((double)settings->features + settings->samples);
}

/* One gradient step ranks the candidates as well as a full minimisation, in a fraction of the time. */
const Task classification_task = {
    .sides = {"samples", "features"},
    .default_method = "grasp",
    .defaults = "inner_step=gradient",
    .keys_of = keys_of,
    .count = count,
    .complete = complete,
    .revision = revision,
    .cost = cost,
    .memory_bytes = memory_bytes,
    .stored_bytes = stored_bytes,
    .problem_stored_bytes = problem_stored_bytes,
};

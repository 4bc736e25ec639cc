#include "job/job.h"

#include "base/common.h"
#include "job/files.h"
#include "job/source.h"
#include "methods/registry.h"
#include "train/recipe.h"

#include <errno.h>
#include <stdlib.h>

/* Walks one block's product, key by key, skipping the keys that the choices so far make irrelevant. */
typedef struct Walk {
    Job *job;               /* without trials: only counts */
    const Block *levels[3]; /* the most specific first */
    FileChecks *files;
    Settings settings;
    const Method *method;
    const Recipe *recipe;
    uf_error *error;
} Walk;

static int level_of(const Walk *walk, const Key *key) {
    int level = 0;
    while (level < COUNT(walk->levels) && walk->levels[level]->entries[key - keys].count == 0)
        level++;
    return level;
}

/* A key gives way to one that it would replace, if that is set in a more specific place. */
static const Entry *entry_of(const Walk *walk, const Key *key) {
    int level = level_of(walk, key);
    if (level == COUNT(walk->levels))
        return NULL;
    for (const Key *rival = keys; key->type == KEY_LIST && rival < keys + key_count; rival++)
        if (word_listed(rival->replaced_by, key->name) && level_of(walk, rival) < level)
            return NULL;
    return &walk->levels[level]->entries[key - keys];
}

static bool applies(const Walk *walk, const Key *key) {
    if (key->scope == SCOPE_EXECUTION || key->offset == offsetof(Settings, method))
        return true;
    if (!word_listed(walk->method->keys, key->name) ||
        (walk->recipe && word_listed(walk->recipe->ignores, key->name)))
        return false;
    return !(key->replaced_by && key_is_set(key_find(key->replaced_by), &walk->settings)) &&
           !(key->needs && !key_is_set(key_find(key->needs), &walk->settings));
}

/* Looks for `name=` among key=value words. */
static bool find_default(const char *defaults, const Key *key, Word *text) {
    size_t length = strlen(key->name);
    for (const char *at = defaults; at && (at = strstr(at, key->name)); at += length)
        if ((at == defaults || at[-1] == ' ') && at[length] == '=')
            return sscanf(at + length + 1, "%39s", text->text) == 1;
    return false;
}

static Value default_of(const Walk *walk, const Key *key) {
    Value value = key_unset(key);
    if (key->sized_by && key_is_set(key_find(key->sized_by), &walk->settings))
        return value;
    Word text;
    bool is_fast = walk->recipe == recipes;
    if (walk->recipe && (find_default(is_fast ? walk->method->fast_defaults : NULL, key, &text) ||
                         find_default(walk->recipe->defaults, key, &text)))
        key_parse(key, text.text, &value, NULL);
    else if (key->fallback)
        key_parse(key, key->fallback, &value, NULL);
    return value;
}

/* Lists of signals and of their measurements would be crossed, not paired. */
static uf_status check_pairs(const Walk *walk) {
    for (const Key *key = keys; key < keys + key_count; key++) {
        const Entry *signals = key->measures ? entry_of(walk, key_find(key->measures)) : NULL;
        if (signals && signals->count > 1 && key_is_set(key, &walk->settings))
            return BAD_INPUT(walk->error,
                             "%s: %s cannot be a list beside %s; give each pair a block under grid",
                             signals->place, key->measures, key->name);
    }
    return UF_OK;
}

static uf_status resolve_files(const Walk *walk, Settings *settings) {
    uf_status status = check_pairs(walk);
    if (status || !(status = files_resolve(walk->files, settings, walk->error)))
        return status;
    const Key *key = walk->files->at_fault;
    error_format(walk->error, "%s: %s: %s", entry_of(walk, key)->place, key->name, walk->error->message);
    return status;
}

static uf_status add_trial(Walk *walk) {
    Job *job = walk->job;
    const char *place = walk->levels[1]->place;
    if (job->count == MAX_TRIALS)
        return BAD_INPUT(walk->error, "%s: the job has more than %d trials; split it", place, MAX_TRIALS);
    if (!job->trials) {
        job->count++;
        return UF_OK;
    }
    Settings settings = walk->settings;
    uf_status status = resolve_files(walk, &settings);
    const Key *sparsity = key_find("sparsity");
    if (!status && settings.files[SET_TRAINING].signals && applies(walk, sparsity) &&
        settings.sparsity == UNSET)
        status = files_suggest_sparsity(&settings, walk->error);
    if (status)
        return status;
    if (settings.sparsity > MIN(settings.m, settings.n))
        return BAD_INPUT(walk->error,
                         "%s: sparsity %d is more than %d measurements of %d unknowns can determine",
                         entry_of(walk, sparsity)->place, settings.sparsity, settings.m, settings.n);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->default_for && applies(walk, key) && !key_is_set(key, &settings))
            key_put(key, &settings, key->default_for(&settings));
    Trial *trial = &job->trials[job->count];
    *trial = trial_of(&settings);
    trial->position = job->count++;
    double needed = trial_memory_bytes(trial, MAX(trial->settings.ranks_per_trial, 1)),
           available = (double)memory_available();
    if (needed > available)
        return BAD_INPUT(
            walk->error,
            "%s: too large for memory: a trial of %s with m = %d and n = %d needs about %s, and there are %s",
            place, trial->settings.method, trial->settings.m, trial->settings.n, format_bytes(needed).text,
            format_bytes(available).text);
    return UF_OK;
}

static void choose(Walk *walk, const Key *key, Value value) {
    key_put(key, &walk->settings, value);
    if (key->offset == offsetof(Settings, method)) {
        walk->method = method_find(value.text);
        walk->recipe = NULL;
    } else if (key->offset == offsetof(Settings, recipe)) {
        walk->recipe = value.text ? recipe_find(value.text) : NULL;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the key table is long
static uf_status walk_from(Walk *walk, const Key *key) {
    if (key == keys + key_count)
        return add_trial(walk);
    bool relevant = applies(walk, key);
    const Entry *entry = relevant ? entry_of(walk, key) : NULL;
    uf_status status = UF_OK;
    for (int i = 0; i < (entry ? entry->count : 1) && !status; i++) {
        choose(walk, key, entry ? entry->values[i] : relevant ? default_of(walk, key) : key_unset(key));
        status = walk_from(walk, key + 1);
    }
    return status;
}

/* A schedule and a formula for one, side by side, contradict each other. */
static uf_status check_rivals(const Block *block, uf_error *error) {
    for (const Key *key = keys; key < keys + key_count; key++) {
        const Key *rival = key->replaced_by ? key_find(key->replaced_by) : NULL;
        if (rival && rival->type == KEY_LIST && block->entries[key - keys].count &&
            block->entries[rival - keys].count)
            return BAD_INPUT(error, "%s: give either %s or %s here; for both, use two blocks",
                             block->entries[key - keys].place, key->name, rival->name);
    }
    return UF_OK;
}

static uf_status walk_blocks(Job *job, const Source *source, uf_error *error) {
    uf_status status = UF_OK;
    FileChecks files = {.arena = &job->arena};
    job->count = 0;
    for (int i = 0; i < MAX(source->grid_count, 1) && !status; i++) {
        const Block *block = source->grid ? &source->grid[i] : &source->top;
        Walk walk = {job, {&source->overrides, block, &source->top}, &files, .error = error};
        for (int level = 0; level < COUNT(walk.levels) && !status; level++)
            status = check_rivals(walk.levels[level], error);
        if (!status)
            status = walk_from(&walk, keys);
    }
    return status;
}

static int by_position(const void *a, const void *b) {
    return ((const Trial *)a)->position - ((const Trial *)b)->position;
}

static int by_id(const void *a, const void *b) {
    int order = strcmp(((const Trial *)a)->id.text, ((const Trial *)b)->id.text);
    return order ? order : by_position(a, b);
}

static void drop_repeats(Job *job) {
    int kept = 0;
    qsort(job->trials, job->count, sizeof(Trial), by_id);
    for (int i = 0; i < job->count; i++)
        if (kept == 0 || strcmp(job->trials[i].id.text, job->trials[kept - 1].id.text) != 0)
            job->trials[kept++] = job->trials[i];
    qsort(job->trials, job->count = kept, sizeof(Trial), by_position);
}

static uf_status expand(Job *job, const char *name, char *const *overrides, int override_count,
                        uf_error *error) {
    Source source;
    uf_status status = source_parse(&source, &job->arena, name, job->text, overrides, override_count, error);
    if (status || (status = walk_blocks(job, &source, error)))
        return status;
    if (!(job->trials = ARENA_NEW(&job->arena, Trial, job->count)))
        return OUT_OF_MEMORY(error);
    if (!(status = walk_blocks(job, &source, error)))
        drop_repeats(job);
    return status;
}

uf_status job_parse(Job *job, const char *name, const char *text, char *const *overrides, int override_count,
                    uf_error *error) {
    *job = (Job){0};
    job->text = arena_printf(&job->arena, "%s", text);
    return job->text ? expand(job, name, overrides, override_count, error) : OUT_OF_MEMORY(error);
}

uf_status job_read(Job *job, const char *path, char *const *overrides, int override_count, uf_error *error) {
    *job = (Job){0};
    char *text = ARENA_NEW(&job->arena, char, MAX_JOB_BYTES + 2);
    if (!(job->text = text))
        return OUT_OF_MEMORY(error);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(text, 1, MAX_JOB_BYTES + 1, file) : 0;
    int problem = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (problem)
        return BAD_INPUT(error, "cannot read the job %s: %s", path, strerror(problem));
    if (strlen(text) < size)
        return BAD_INPUT(error, "%s:1: not a job: a job is YAML, saved as UTF-8 text", path);
    if (size > MAX_JOB_BYTES)
        return BAD_INPUT(error, "%s:1: a job may have at most %d bytes", path, MAX_JOB_BYTES);
    return expand(job, path, overrides, override_count, error);
}

void job_free(Job *job) {
    arena_free(&job->arena);
}

#include "job/job.h"

#include "base/common.h"
#include "job/source.h"
#include "job/task.h"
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
    const Task *task;
    const char *method_keys;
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
    if (!word_listed(walk->method_keys, key->name) ||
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

static bool find_fast_default(const Settings *settings, const Key *key, Word *text) {
    const Method *method = method_find(settings->method);
    bool is_gentle = method->gentle_up_to_db > 0 && settings->snr_db <= method->gentle_up_to_db &&
                     !settings->files[SET_TRAINING].signals && settings->steps >= GENTLE_LEAST_STEPS;
    return (is_gentle && find_default(GENTLE_DEFAULTS, key, text)) ||
           find_default(method->fast_defaults, key, text);
}

static Value default_of(const Walk *walk, const Key *key) {
    Value value = key_unset(key);
    if (key->sized_by && key_is_set(key_find(key->sized_by), &walk->settings))
        return value;
    if (key->offset == offsetof(Settings, method) && walk->task->default_method)
        return (Value){.text = walk->task->default_method};
    Word text;
    bool is_fast = walk->recipe == recipes;
    if ((is_fast && find_fast_default(&walk->settings, key, &text)) ||
        find_default(walk->recipe ? walk->recipe->defaults : walk->task->defaults, key, &text))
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

static const char *place_of(const Walk *walk, const Key *key) {
    const Entry *entry = entry_of(walk, key);
    return entry ? entry->place : walk->levels[1]->place;
}

static uf_status complete_point(const Walk *walk, Variants *variants) {
    uf_status status = check_pairs(walk);
    if (status || !(status = walk->task->complete(walk->files, walk->settings, variants, walk->error)))
        return status;
    const Key *key = walk->files->at_fault;
    const char *message = walk->error->message;
    if (strncmp(message, key->name, strlen(key->name)) != 0 || message[strlen(key->name)] != ' ')
        error_format(walk->error, "%s: %s", key->name, message);
    error_format(walk->error, "%s: %s", place_of(walk, key), message);
    return status;
}

static uf_status add_trial(const Walk *walk, const Settings *settings) {
    Trial *trial = &walk->job->trials[walk->job->count];
    *trial = trial_of(settings);
    trial->position = walk->job->count++;
    double needed = trial_memory_bytes(trial, MAX(settings->ranks_per_trial, 1)),
           available = (double)memory_available();
    if (needed <= available)
        return UF_OK;
    const Key *rows = key_find(walk->task->sides[0]), *columns = key_find(walk->task->sides[1]);
    return BAD_INPUT(
        walk->error,
        "%s: too large for memory: a trial of %s with %s = %d and %s = %d needs about %s, and there are %s",
        walk->levels[1]->place, settings->method, rows->name, key_get(rows, settings).integer, columns->name,
        key_get(columns, settings).integer, format_bytes(needed).text, format_bytes(available).text);
}

static uf_status add_point(const Walk *walk) {
    Job *job = walk->job;
    if (!job->trials)
        return (job->count += walk->task->count(&walk->settings)) <= MAX_TRIALS
                   ? UF_OK
                   : BAD_INPUT(walk->error, "%s: the job has more than %d trials; split it",
                               walk->levels[1]->place, MAX_TRIALS);
    Variants variants;
    variants.count = 0;
    uf_status status = complete_point(walk, &variants);
    for (int i = 0; i < variants.count && !status; i++)
        status = add_trial(walk, &variants.each[i]);
    return status;
}

static void choose(Walk *walk, const Key *key, Value value) {
    key_put(key, &walk->settings, value);
    if (key->offset == offsetof(Settings, method)) {
        walk->method_keys = walk->task->keys_of(value.text);
        walk->recipe = NULL;
    } else if (key->offset == offsetof(Settings, recipe)) {
        walk->recipe = value.text ? recipe_find(value.text) : NULL;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the key table is long
static uf_status walk_from(Walk *walk, const Key *key) {
    if (key == keys + key_count)
        return add_point(walk);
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

/* The key, or the method, that makes a block one of classification; NULL if nothing does. */
static const char *classifying_word(const Walk *walk, const Entry *methods_given) {
    for (const Key *key = keys; key < keys + key_count; key++)
        if (word_listed(CLASS_DATA_KEYS "ridge", key->name) && entry_of(walk, key))
            return key->name;
    for (int i = 0; methods_given && i < methods_given->count; i++)
        if (!recovery_task.keys_of(methods_given->values[i].text))
            return methods_given->values[i].text;
    return NULL;
}

/* A problem's key is refused where a model's would be ignored: the user has another problem in mind. */
static uf_status choose_task(Walk *walk) {
    const Entry *given = entry_of(walk, key_find("method"));
    const char *reason = classifying_word(walk, given), *stray = NULL, *place = NULL;
    walk->task = reason ? &classification_task : &recovery_task;
    for (const Key *key = keys; reason && !stray && key < keys + key_count; key++)
        if (key->scope == SCOPE_PROBLEM && !word_listed(CLASS_PROBLEM_KEYS, key->name) && entry_of(walk, key))
            stray = key->name, place = place_of(walk, key);
    for (int i = 0; given && !stray && i < given->count; i++)
        if (!walk->task->keys_of(given->values[i].text))
            stray = given->values[i].text, place = given->place;
    return stray ? BAD_INPUT(walk->error,
                             "%s: %s is for recovering signals, but %s is for classifying; for both, use two "
                             "blocks under grid",
                             place, stray, reason)
                 : UF_OK;
}

static uf_status walk_blocks(Job *job, const Source *source, uf_error *error) {
    uf_status status = UF_OK;
    FileChecks files = {.arena = &job->arena, .opened = &job->opened};
    job->count = 0;
    for (int i = 0; i < MAX(source->grid_count, 1) && !status; i++) {
        const Block *block = source->grid ? &source->grid[i] : &source->top;
        Walk walk = {job, {&source->overrides, block, &source->top}, &files, .error = error};
        for (int level = 0; level < COUNT(walk.levels) && !status; level++)
            status = check_rivals(walk.levels[level], error);
        if (!status && !(status = choose_task(&walk)))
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
    class_problem_free(job->opened.problem);
    job->opened.problem = NULL;
    arena_free(&job->arena);
}

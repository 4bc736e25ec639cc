#include "job/files.h"

#include "base/random.h"
#include "problem/data_file.h"

/* A held-out set that is split off takes this share of the signals, up to its key's default. */
static const double HELD_OUT_SHARE = 0.15;

typedef struct FileCheck {
    const char *unchecked, *checked; /* the key's value */
    DataShape shape;
    FileContents contents;
    struct FileCheck *previous;
} FileCheck;

static const Key *key_of(const Settings *settings, const void *member) {
    const Key *key = keys;
    while ((const char *)settings + key->offset != member)
        key++;
    return key;
}

static bool same_shape(DataShape a, DataShape b) {
    return a.length == b.length && a.samples_in == b.samples_in;
}

/* Another place in the job may have named the same file. */
static uf_status add_check(FileChecks *checks, const char *value, DataShape shape, uf_error *error) {
    FileValue file = file_value_unpack(value);
    FileCheck *check = checks->last;
    while (check && !(same_shape(check->shape, shape) &&
                      strcmp(file_value_unpack(check->unchecked).source, file.source) == 0))
        check = check->previous;
    if (check)
        file.contents = check->contents;
    uf_status status = check ? UF_OK : data_file_check(file.source, shape, &file.contents, error);
    if (status)
        return status;
    const char *checked = file_value_pack(checks->arena, &file);
    if (!checked || !(check = ARENA_NEW(checks->arena, FileCheck, 1)))
        return OUT_OF_MEMORY(error);
    *check = (FileCheck){value, checked, shape, file.contents, checks->last};
    checks->last = check;
    return UF_OK;
}

/* Replaces the value, a member of the settings, by one that has the contents. */
static uf_status check_file(FileChecks *checks, Settings *settings, const char **value, int length,
                            FileContents *contents, uf_error *error) {
    checks->at_fault = key_of(settings, (const void *)value);
    DataShape shape = {length, settings->samples_in};
    const FileCheck *check = checks->last;
    while (check && !(check->unchecked == *value && same_shape(check->shape, shape)))
        check = check->previous;
    uf_status status = check ? UF_OK : add_check(checks, *value, shape, error);
    if (status)
        return status;
    check = check ? check : checks->last;
    *value = check->checked;
    *contents = check->contents;
    return UF_OK;
}

static uf_status check_partners(FileChecks *checks, const Settings *settings, const SampleFiles *files,
                                uf_error *error) {
    const Key *signals = key_of(settings, (const void *)&files->signals),
              *measurements = key_of(settings, (const void *)&files->measurements);
    checks->at_fault = files->measurements ? measurements : signals;
    if (files->measurements && !files->signals)
        return BAD_INPUT(error, "needs %s too: the signals that were measured", signals->name);
    if (files->measurements && !settings->matrix)
        return BAD_INPUT(error, "needs matrix too: the matrix that measured them");
    if (files->signals && !files->measurements && settings->files[SET_TRAINING].measurements)
        return BAD_INPUT(error, "needs %s too, since the measurements for training are recorded",
                         measurements->name);
    return UF_OK;
}

/* Leaves the set's count at 0 if it has no file. */
static uf_status check_set(FileChecks *checks, Settings *settings, int set, FileContents *sets,
                           uf_error *error) {
    SampleFiles *files = &settings->files[set];
    uf_status status = check_partners(checks, settings, files, error);
    if (status || !files->signals ||
        (status = check_file(checks, settings, &files->signals, settings->n, &sets[set], error)))
        return status;
    for (int other = 0; other < set; other++)
        if (strcmp(sets[other].digest.text, sets[set].digest.text) == 0)
            return BAD_INPUT(error, "%s holds the same signals as %s, but the sets must be apart",
                             file_value_name(files->signals),
                             key_of(settings, (const void *)&settings->files[other].signals)->name);
    FileContents measured = sets[set];
    if (files->measurements)
        status = check_file(checks, settings, &files->measurements, settings->m, &measured, error);
    if (!status && measured.count != sets[set].count)
        return BAD_INPUT(error, "%s has %d samples, but %s has %d", file_value_name(files->measurements),
                         measured.count, file_value_name(files->signals), sets[set].count);
    return status;
}

/* Sets the size, a member of the settings, and returns how many of the `recorded` signals that takes. */
static int size_held_out_set(const Settings *settings, int *size, int supplied, int recorded) {
    if (supplied) {
        *size = supplied;
        return 0;
    }
    if (*size == UNSET) {
        const Key *key = key_of(settings, size);
        Value usual = {0};
        key_parse(key, key->fallback, &usual, NULL);
        *size = MIN(usual.integer, MAX((int)(HELD_OUT_SHARE * recorded + 0.5), 1));
    }
    return *size;
}

static uf_status size_sets(FileChecks *checks, Settings *settings, const FileContents *sets,
                           uf_error *error) {
    int recorded = sets[SET_TRAINING].count;
    int held_out =
        size_held_out_set(settings, &settings->test_samples, sets[SET_TEST].count, recorded) +
        size_held_out_set(settings, &settings->validation_samples, sets[SET_VALIDATION].count, recorded);
    if (!recorded)
        return UF_OK;
    checks->at_fault = key_find("signals");
    if (held_out >= recorded)
        return BAD_INPUT(
            error, "%s has %d signal%s, but validation and test take %d, and training needs one more",
            file_value_name(settings->files[SET_TRAINING].signals), recorded, plural(recorded), held_out);
    if (settings->recipe &&
        (settings->train_samples == UNSET || settings->train_samples > recorded - held_out))
        settings->train_samples = recorded - held_out;
    return UF_OK;
}

uf_status files_resolve(FileChecks *checks, Settings *settings, uf_error *error) {
    FileContents matrix = {.count = settings->n, .length = settings->m}, sets[SET_COUNT] = {0};
    uf_status status =
        settings->matrix ? check_file(checks, settings, &settings->matrix, 0, &matrix, error) : UF_OK;
    settings->m = matrix.length;
    settings->n = matrix.count;
    for (int set = 0; set < SET_COUNT && !status; set++)
        status = check_set(checks, settings, set, sets, error);
    return status ? status : size_sets(checks, settings, sets, error);
}

uf_status files_suggest_sparsity(Settings *settings, uf_error *error) {
    const SampleFiles *files = settings->files;
    Arena arena = {0};
    Matrix x = {0};
    uf_status status = data_file_load(files[SET_TRAINING].signals,
                                      (DataShape){settings->n, settings->samples_in}, &arena, &x, error);
    int *rows = status ? NULL : ARENA_NEW(&arena, int, x.rows);
    if (rows) {
        random_permutation((Draw){settings->seed, PURPOSE_FOLDS, 0, 0}, x.rows, rows);
        int held_out = (files[SET_TEST].signals ? 0 : settings->test_samples) +
                       (files[SET_VALIDATION].signals ? 0 : settings->validation_samples);
        double sum = 0, squares = 0, training = x.rows - held_out;
        for (int b = held_out; b < x.rows; b++) {
            double count = 0;
            for (int j = 0; j < x.columns; j++)
                count += matrix_row(x, rows[b])[j] != 0;
            sum += count;
            squares += count * count;
        }
        double mean = sum / training;
        settings->sparsity =
            settings_ample_sparsity(settings, mean, fmax(squares / training - mean * mean, 0));
    }
    arena_free(&arena);
    return status || rows ? status : OUT_OF_MEMORY(error);
}

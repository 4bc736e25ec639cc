#include "problem/own_data.h"

#include "problem/data_file.h"
#include "problem/units.h"

static uf_status load_recording(Problem *problem, SampleFiles files, Recording *recording, uf_error *error) {
    const Settings *settings = &problem->settings;
    uf_status status = UF_OK;
    if (files.signals)
        status = data_file_load(files.signals, (DataShape){settings->n, settings->samples_in},
                                &problem->arena, &recording->samples.x, error);
    if (!status && files.measurements)
        status = data_file_load(files.measurements, (DataShape){settings->m, settings->samples_in},
                                &problem->arena, &recording->samples.y, error);
    recording->count = recording->samples.x.rows;
    return status;
}

/* Gives a held-out set that has no file the first `count` of the training samples that are left. */
static void split_off(Recording *training, int count, Recording *held_out) {
    if (held_out->count > 0)
        return;
    *held_out = (Recording){training->samples, training->rows, count};
    training->rows += count;
    training->count -= count;
}

static uf_status split(Problem *problem, uf_error *error) {
    Recording *training = &problem->recordings[SET_TRAINING];
    int *rows = ARENA_NEW(&problem->arena, int, training->count);
    if (!(training->rows = rows))
        return OUT_OF_MEMORY(error);
    random_permutation((Draw){problem->settings.seed, PURPOSE_FOLDS, 0, 0}, training->count, rows);
    split_off(training, problem->settings.test_samples, &problem->recordings[SET_TEST]);
    split_off(training, problem->settings.validation_samples, &problem->recordings[SET_VALIDATION]);
    return UF_OK;
}

uf_status problem_load_files(Problem *problem, uf_error *error) {
    const SampleFiles *files = problem->settings.files;
    Recording *recordings = problem->recordings;
    const char *matrix = problem->settings.matrix;
    uf_status status =
        matrix ? data_file_load(matrix, (DataShape){0}, &problem->arena, &problem->sensing.columns, error)
               : UF_OK;
    for (int set = 0; set < SET_COUNT && !status; set++)
        status = load_recording(problem, files[set], &recordings[set], error);
    if (status || (files[SET_TRAINING].signals && (status = split(problem, error))))
        return status;
    return problem_normalise(problem,
                             &recordings[files[SET_TRAINING].signals ? SET_TRAINING : SET_VALIDATION], error);
}

double problem_recorded_bytes(const Settings *settings) {
    double floats = 0;
    for (const SampleFiles *files = settings->files; files < settings->files + SET_COUNT; files++)
        if (files->signals)
            floats +=
                (double)file_value_unpack(files->signals).contents.count *
                (1 + matrix_stride(settings->n) + (files->measurements ? matrix_stride(settings->m) : 0));
    return sizeof(float) * floats;
}

#include "problem/own_data.h"

#include "problem/data_file.h"

/* Columns whose lengths differ by less are treated alike, which keeps a stored threshold one number. */
static const double EQUAL_LENGTHS = 1e-3;

static double column_length(Matrix columns, int j) {
    double squares = 0;
    for (int i = 0; i < columns.columns; i++)
        squares += (double)matrix_row(columns, j)[i] * matrix_row(columns, j)[i];
    return sqrt(squares);
}

/* The length L for which the units L / |a_j| have mean square 1. */
static double typical_length(Matrix columns) {
    double inverse_squares = 0;
    int counted = 0;
    for (int j = 0; j < columns.rows; j++) {
        double length = column_length(columns, j);
        inverse_squares += length > 0 ? 1 / (length * length) : 0;
        counted += length > 0;
    }
    return sqrt(counted / inverse_squares);
}

uf_status problem_load_matrix(Problem *problem, uf_error *error) {
    Sensing *sensing = &problem->sensing;
    float *unit = ARENA_NEW(&problem->arena, float, matrix_stride(sensing->n));
    uf_status status = unit ? data_file_load(problem->settings.matrix, (DataShape){0}, &problem->arena,
                                             &sensing->columns, error)
                            : OUT_OF_MEMORY(error);
    if (status)
        return status;
    sensing->y_scale = typical_length(sensing->columns);
    for (int j = 0; j < sensing->n; j++) {
        double length = column_length(sensing->columns, j);
        unit[j] = length > 0 ? (float)(sensing->y_scale / length) : 1;
        if (fabsf(unit[j] - 1) > EQUAL_LENGTHS)
            sensing->unit = unit;
    }
    for (int j = 0; j < sensing->n; j++) {
        float *column = matrix_row(sensing->columns, j);
        for (int i = 0; i < sensing->m; i++)
            column[i] = (float)(column[i] * sensing_unit(sensing, j) / sensing->y_scale);
    }
    return UF_OK;
}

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

/* The deviation of the non-zeros if they are Gaussian, however few they are; small entries hardly count. */
static double signal_size(const Sensing *sensing, const Recording *recording) {
    double squares = 0, fourths = 0;
    for (int b = 0; b < recording->count; b++) {
        const float *x = matrix_row(recording->samples.x, recording_row(recording, b));
        for (int j = 0; j < sensing->n; j++) {
            double entry = x[j] / sensing_unit(sensing, j), square = entry * entry;
            squares += square;
            fourths += square * square;
        }
    }
    return squares > 0 ? sqrt(fourths / (3 * squares)) : 1;
}

static void normalise(const Sensing *sensing, Samples samples) {
    for (int b = 0; b < samples.x.rows; b++)
        sensing_normalise_signal(sensing, matrix_row(samples.x, b));
    for (int b = 0; b < samples.y.rows; b++)
        sensing_normalise_measurements(sensing, matrix_row(samples.y, b), matrix_row(samples.y, b));
}

uf_status problem_load_recordings(Problem *problem, uf_error *error) {
    const SampleFiles *files = problem->settings.files;
    Recording *recordings = problem->recordings;
    uf_status status = UF_OK;
    for (int set = 0; set < SET_COUNT && !status; set++)
        status = load_recording(problem, files[set], &recordings[set], error);
    if (status || (files[SET_TRAINING].signals && (status = split(problem, error))))
        return status;
    double size = signal_size(&problem->sensing,
                              &recordings[files[SET_TRAINING].signals ? SET_TRAINING : SET_VALIDATION]);
    problem->sensing.x_scale = size;
    problem->sensing.y_scale *= size;
    for (int set = 0; set < SET_COUNT; set++)
        if (files[set].signals)
            normalise(&problem->sensing, recordings[set].samples);
    return UF_OK;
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

#include "problem/units.h"

#include <stdlib.h>

/* Columns whose lengths differ by less are treated alike, which keeps a stored threshold one number. */
static const double EQUAL_LENGTHS = 1e-3;

/* A column is never faint unless it is shorter than this share of the median. */
static const double SHORT = 0.1;

/* All (n). */
typedef struct Columns {
    int n;
    double *length; /* 0 for one that is mute */
    double *peak;   /* the largest magnitude of its entry of x */
    double *sorted;
} Columns;

static double column_length(const Sensing *sensing, int j) {
    double squares = 0;
    for (int i = 0; i < sensing->m; i++)
        squares += (double)matrix_row(sensing->columns, j)[i] * matrix_row(sensing->columns, j)[i];
    return sqrt(squares);
}

bool column_is_mute(const Sensing *sensing, int j) {
    return column_length(sensing, j) < SHORT;
}

static int descending(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* The median of the products a[j] b[j] that are not zero; b may be NULL. */
static double median(Columns columns, const double *a, const double *b) {
    int count = 0;
    for (int j = 0; j < columns.n; j++)
        count += (columns.sorted[j] = a[j] * (b ? b[j] : 1)) > 0;
    qsort(columns.sorted, columns.n, sizeof(double), descending);
    return columns.sorted[count / 2];
}

/* Scaling up a short column whose part in y is lost in the noise would scale up only its errors. */
static void mute_faint_columns(Columns columns, const Recording *signals, double snr_db) {
    const double usual_snr_db = 30,
                 best_snr_db = 55; /* where it is unknown; what a network can make use of */
    double audible = 2 * pow(10, -(isnan(snr_db) ? usual_snr_db : fmin(snr_db, best_snr_db)) / 20);
    for (int b = 0; b < signals->count; b++) {
        const float *x = matrix_row(signals->samples.x, recording_row(signals, b));
        for (int j = 0; j < columns.n; j++)
            columns.peak[j] = MAX(columns.peak[j], fabsf(x[j]));
    }
    double length = median(columns, columns.length, NULL), peak = median(columns, columns.peak, NULL),
           part = median(columns, columns.length, columns.peak);
    for (int j = 0; j < columns.n; j++)
        if (columns.length[j] < SHORT * length &&
            columns.length[j] * (columns.peak[j] > 0 ? columns.peak[j] : peak) < audible * part)
            columns.length[j] = 0;
}

/* unit[j] = y_scale / |a_j|, of mean square 1. A mute column is scaled as one of the median length is. */
static void normalise_matrix(Sensing *sensing, Columns columns, float *unit) {
    double usual = median(columns, columns.length, NULL), inverse_squares = 0;
    for (int j = 0; j < sensing->n; j++) {
        columns.length[j] = columns.length[j] > 0 ? columns.length[j] : usual;
        inverse_squares += 1 / (columns.length[j] * columns.length[j]);
    }
    sensing->y_scale = sqrt(sensing->n / inverse_squares);
    for (int j = 0; j < sensing->n; j++) {
        unit[j] = (float)(sensing->y_scale / columns.length[j]);
        if (fabsf(unit[j] - 1) > EQUAL_LENGTHS)
            sensing->unit = unit;
    }
    for (int j = 0; j < sensing->n; j++) {
        float *column = matrix_row(sensing->columns, j);
        for (int i = 0; i < sensing->m; i++)
            column[i] = (float)(column[i] * sensing_unit(sensing, j) / sensing->y_scale);
    }
}

static uf_status normalise_own_matrix(Problem *problem, const Recording *signals, uf_error *error) {
    int n = problem->sensing.n;
    Arena scratch = {0};
    Columns columns = {n, ARENA_NEW(&scratch, double, n), ARENA_NEW(&scratch, double, n),
                       ARENA_NEW(&scratch, double, n)};
    float *unit = ARENA_NEW(&problem->arena, float, matrix_stride(n));
    uf_status status = scratch.failed || !unit ? OUT_OF_MEMORY(error) : UF_OK;
    if (!status) {
        for (int j = 0; j < n; j++)
            columns.length[j] = column_length(&problem->sensing, j);
        mute_faint_columns(columns, signals, problem->settings.snr_db);
        normalise_matrix(&problem->sensing, columns, unit);
    }
    arena_free(&scratch);
    return status;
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

static void normalise_samples(const Sensing *sensing, Samples samples) {
    for (int b = 0; b < samples.x.rows; b++)
        sensing_normalise_signal(sensing, matrix_row(samples.x, b));
    for (int b = 0; b < samples.y.rows; b++)
        sensing_normalise_measurements(sensing, matrix_row(samples.y, b), matrix_row(samples.y, b));
}

uf_status problem_normalise(Problem *problem, const Recording *signals, uf_error *error) {
    uf_status status = problem->settings.matrix ? normalise_own_matrix(problem, signals, error) : UF_OK;
    if (status)
        return status;
    double size = signal_size(&problem->sensing, signals);
    problem->sensing.x_scale = size;
    problem->sensing.y_scale *= size;
    for (int set = 0; set < SET_COUNT; set++)
        if (problem->settings.files[set].signals)
            normalise_samples(&problem->sensing, problem->recordings[set].samples);
    return UF_OK;
}

#include "problem/problem.h"

#include "linalg/linalg.h"
#include "problem/analysis.h"
#include "problem/own_data.h"
#include "problem/sampler.h"

#include <math.h>

/* Replaces the singular values by a geometric sequence from 1 to 1 / condition. */
static uf_status impose_condition(Dense a, double condition, Group group, Arena *scratch, uf_error *error) {
    Svd svd;
    uf_status status = linalg_svd(group, a, scratch, &svd, error);
    if (status)
        return status;
    for (int r = 0; r < svd.rank; r++)
        svd.singular[r] = pow(condition, -(double)r / MAX(svd.rank - 1, 1));
    return linalg_compose(group, &svd, svd.singular, a, error);
}

/* A Gaussian matrix with unit columns. */
static uf_status generate_matrix(Problem *problem, Group group, Arena *scratch, uf_error *error) {
    const Settings *settings = &problem->settings;
    Matrix columns = problem->sensing.columns = matrix_new(&problem->arena, settings->n, settings->m);
    Dense a = dense_new(scratch, settings->m, settings->n);
    scratch->failed |= problem->arena.failed;
    uf_status status = group_agree_on_memory(group, scratch, error);
    if (status)
        return status;
    for (int j = 0; j < a.columns; j++) {
        random_normal((Draw){settings->seed, PURPOSE_MATRIX, j, 0}, a.rows, matrix_row(columns, j));
        for (int i = 0; i < a.rows; i++)
            a.data[(size_t)j * a.rows + i] = matrix_row(columns, j)[i];
    }
    if (!isnan(settings->condition) &&
        (status = impose_condition(a, settings->condition, group, scratch, error)))
        return status;
    for (int j = 0; j < a.columns; j++) {
        const double *column = a.data + (size_t)j * a.rows;
        double squares = 0;
        for (int i = 0; i < a.rows; i++)
            squares += column[i] * column[i];
        for (int i = 0; i < a.rows; i++)
            matrix_row(columns, j)[i] = (float)(column[i] / sqrt(squares));
    }
    return UF_OK;
}

static uf_status draw_held_out_sets(Problem *problem, Arena *scratch, uf_error *error) {
    const Sensing *sensing = &problem->sensing;
    Sampler sampler = sampler_new(scratch, problem);
    problem->validation = samples_new(&problem->arena, sensing, problem->settings.validation_samples);
    problem->test = samples_new(&problem->arena, sensing, problem->settings.test_samples);
    if (scratch->failed || problem->arena.failed)
        return OUT_OF_MEMORY(error);
    sampler_draw(&sampler, PURPOSE_VALIDATION, 0, NULL, problem->validation);
    sampler_draw(&sampler, PURPOSE_TEST, 0, NULL, problem->test);
    if (samples_energy(sensing, problem->validation.x) == 0 || samples_energy(sensing, problem->test.x) == 0)
        return BAD_INPUT(error, "every validation signal or every test signal is zero, so there is no NMSE; "
                                "raise density, validation_samples or test_samples");
    return UF_OK;
}

uf_status problem_open(Problem *problem, const Settings *settings, const Kernels *kernels, Group group,
                       uf_error *error) {
    *problem = (Problem){.settings = *settings, .kernels = kernels};
    problem->sensing = (Sensing){.m = settings->m, .n = settings->n, .x_scale = 1, .y_scale = 1};
    Arena scratch = {0};
    uf_status status = settings->matrix ? UF_OK : generate_matrix(problem, group, &scratch, error);
    arena_free(&scratch);
    if (!status)
        status = group_agree(group, problem_load_files(problem, error), error);
    if (!status)
        status = group_agree(group, draw_held_out_sets(problem, &scratch, error), error);
    if (!status)
        status = problem_analyse(problem, group, &scratch, error);
    arena_free(&scratch);
    return status;
}

void problem_close(Problem *problem) {
    arena_free(&problem->arena);
}

double problem_bytes(const Settings *settings) {
    double m = settings->m, n = settings->n, small = fmin(m, n);
    double samples = 2.0 * settings->test_samples + settings->validation_samples + 6 * TILE_ROWS;
    return sizeof(double) * (7 * m * n + 4 * small * small) +
           sizeof(float) * samples * (m + n + 4 * ROW_ALIGNMENT) + problem_recorded_bytes(settings);
}

int problem_guaranteed_sparsity(const Problem *problem) {
    return (int)fmin(ceil((1 / problem->coherence + 1) / 2) - 1, problem->sensing.n);
}

static void export_samples(Record *record, const char *name, Matrix samples, double scale,
                           const float *unit) {
    float *stored = record_array(record, name, FIELD_FLOAT32, MATRIX(samples.rows, samples.columns));
    for (int b = 0; stored && b < samples.rows; b++)
        for (int j = 0; j < samples.columns; j++)
            *stored++ = (float)(matrix_row(samples, b)[j] * scale * (unit ? unit[j] : 1));
}

void problem_export(const Problem *problem, Record *record) {
    const Sensing *sensing = &problem->sensing;
    float *a = record_array(record, "A", FIELD_FLOAT32, MATRIX(sensing->m, sensing->n));
    double *x_unit = record_array(record, "x_unit", FIELD_FLOAT64, VECTOR(sensing->n));
    for (int j = 0; a && x_unit && j < sensing->n; j++) {
        x_unit[j] = sensing_unit(sensing, j);
        for (int i = 0; i < sensing->m; i++)
            a[(size_t)i * sensing->n + j] =
                (float)(matrix_row(sensing->columns, j)[i] * sensing->y_scale / x_unit[j]);
    }
    export_samples(record, "x_test", problem->test.x, sensing->x_scale, sensing->unit);
    export_samples(record, "y_test", problem->test.y, sensing->y_scale, NULL);
    record_real(record, "@y_unit", sensing->y_scale);
    record_real(record, "@lipschitz", analysis_lipschitz(&problem->analysis));
    record_real(record, "@mu", problem->coherence);
    record_integer(record, "@guaranteed_sparsity", problem_guaranteed_sparsity(problem));
}

#include "problem/analysis.h"

#include "linalg/linalg.h"
#include "problem/sampler.h"
#include "problem/units.h"

#include <math.h>

enum { MOMENT_SAMPLES = 4 * TILE_ROWS };

/* Keeps the analytic weights within what float32 can apply. */
static const double LEAST_RIDGE = 1e-10;

static double sum_of_products(Matrix a, Matrix b) {
    double sum = 0;
    for (size_t i = 0; i < matrix_floats(a); i++)
        sum += (double)a.data[i] * b.data[i];
    return sum;
}

/* Fits y = gain A x + noise to training samples. `clean` is room for A x. */
static void measure_moments(Problem *problem, Samples samples, Matrix clean) {
    Analysis *analysis = &problem->analysis;
    matrix_multiply(samples.x, false, problem->sensing.columns, false, 1, 0, clean);
    double energy = sum_of_products(samples.x, samples.x), power = sum_of_products(clean, clean);
    analysis->energy = fmax(energy, 1) / samples.x.rows / samples.x.columns;
    analysis->gain =
        isnan(problem->settings.link_a) || power == 0 ? 1 : sum_of_products(samples.y, clean) / power;
    row_add(samples.y.data, -1 / analysis->gain, (int)matrix_floats(clean), clean.data);
    analysis->noise = sqrt(sum_of_products(clean, clean) / clean.rows / clean.columns);
}

/* Wa from (A A^T + ridge I)^-1 A, whose column j is scaled to have the product 1 with that of A. */
static void store_analytic_weights(Dense a, Dense solved, Matrix analytic) {
    for (size_t j = 0; j < (size_t)a.columns; j++) {
        double product = 0;
        for (int i = 0; i < a.rows; i++)
            product += solved.data[j * a.rows + i] * a.data[j * a.rows + i];
        for (int i = 0; product > 0 && i < a.rows; i++)
            matrix_row(analytic, (int)j)[i] = (float)(solved.data[j * a.rows + i] / product);
    }
}

static void store_svd(const Svd *svd, Analysis *analysis) {
    for (int r = 0; r < svd->rank; r++) {
        analysis->singular[r] = (float)svd->singular[r];
        for (int i = 0; i < svd->u.rows; i++)
            matrix_row(analysis->left, r)[i] = (float)svd->u.data[(size_t)r * svd->u.rows + i];
        for (int j = 0; j < svd->v.rows; j++)
            matrix_row(analysis->right, j)[r] = (float)svd->v.data[(size_t)r * svd->v.rows + j];
    }
}

static double coherence(const Problem *problem, Matrix products) {
    float largest = 0;
    for (int first = 0; first < problem->sensing.n; first += TILE_ROWS) {
        Matrix rows =
            matrix_slice(problem->analysis.analytic, first, MIN(TILE_ROWS, problem->sensing.n - first));
        problem->kernels->dense_product(rows, problem->sensing.columns, 1, products);
        for (int i = 0; i < rows.rows; i++) {
            matrix_row(products, i)[first + i] = 0;
            for (int j = 0; j < products.columns; j++)
                largest = MAX(largest, fabsf(matrix_row(products, i)[j]));
        }
    }
    return largest;
}

uf_status problem_analyse(Problem *problem, Group group, Arena *scratch, uf_error *error) {
    Analysis *analysis = &problem->analysis;
    int m = problem->sensing.m, n = problem->sensing.n;
    Dense a = dense_new(scratch, m, n), solved = dense_new(scratch, m, n);
    double *weights = ARENA_NEW(scratch, double, MIN(m, n));
    Sampler sampler = sampler_new(scratch, problem);
    Samples samples = samples_new(scratch, &problem->sensing, MOMENT_SAMPLES);
    Matrix clean = matrix_new(scratch, MOMENT_SAMPLES, m);
    uf_status status = group_agree_on_memory(group, scratch, error);
    if (status)
        return status;
    sampler_draw(&sampler, PURPOSE_TRAIN, 0, NULL, samples);
    measure_moments(problem, samples, clean);
    group_broadcast(group, analysis, sizeof *analysis); /* no pointers yet */

    for (int j = 0; j < n; j++)
        if (!column_is_mute(&problem->sensing, j)) /* what starts from the analysis leaves those at zero */
            for (int i = 0; i < m; i++)
                a.data[(size_t)j * m + i] = matrix_row(problem->sensing.columns, j)[i];
    Svd svd;
    if ((status = linalg_svd(group, a, scratch, &svd, error)))
        return status;
    analysis->ridge = fmax(analysis->noise * analysis->noise / analysis->energy,
                           LEAST_RIDGE * svd.singular[0] * svd.singular[0]);
    for (int r = 0; r < svd.rank; r++)
        weights[r] = svd.singular[r] / (svd.singular[r] * svd.singular[r] + analysis->ridge);
    if ((status = linalg_compose(group, &svd, weights, solved, error)))
        return status;

    analysis->rank = svd.rank;
    analysis->left = matrix_new(&problem->arena, svd.rank, m);
    analysis->singular = ARENA_NEW(&problem->arena, float, svd.rank);
    analysis->right = matrix_new(&problem->arena, n, svd.rank);
    analysis->analytic = matrix_new(&problem->arena, n, m);
    if ((status = group_agree_on_memory(group, &problem->arena, error)))
        return status;
    store_svd(&svd, analysis);
    store_analytic_weights(a, solved, analysis->analytic);
    problem->coherence = coherence(problem, samples.x);
    return UF_OK;
}

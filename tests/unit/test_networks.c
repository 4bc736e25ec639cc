#include "study/scores.h"
#include "support/fixture.h"

#include <criterion/criterion.h>

enum { M = 17, N = 29, LAYERS = 6, SAMPLES = 70 };

static Fixture fixture;

static void start_mpi(void) {
    fixture_start_mpi();
}

static void finish(void) {
    fixture_close(&fixture);
    fixture_stop_mpi();
}

TestSuite(networks, .init = start_mpi, .fini = finish);

static void reopen(const char *settings) {
    fixture_close(&fixture);
    fixture_open(&fixture, SOLO, "{m: %d, n: %d, layers: %d, test_samples: %d, %s}", M, N, LAYERS, SAMPLES,
                 settings);
}

static Matrix estimates(void) {
    Pass pass;
    Matrix x = matrix_new(&fixture.arena, SAMPLES, N);
    pass_open(&pass, &fixture.arena, &fixture.network, TILE_ROWS, false);
    pass_infer(&pass, fixture.problem.test, x);
    return x;
}

/* A^T (y - A x) */
static void descent(const float *y, const double *x, double *out) {
    Matrix columns = fixture.problem.sensing.columns;
    memset(out, 0, sizeof(double) * N);
    for (int i = 0; i < M; i++) {
        double residual = y[i];
        for (int j = 0; j < N; j++)
            residual -= matrix_row(columns, j)[i] * x[j];
        for (int j = 0; j < N; j++)
            out[j] += matrix_row(columns, j)[i] * residual;
    }
}

static double lipschitz_by_power_iteration(void) {
    double x[N] = {1}, next[N], norm = 0;
    for (int round = 0; round < 2000; round++) {
        descent((float[M]){0}, x, next);
        norm = 0;
        for (int j = 0; j < N; j++)
            norm = hypot(norm, next[j]);
        for (int j = 0; j < N; j++)
            x[j] = next[j] / norm;
    }
    return norm;
}

/* Beck and Teboulle's algorithm as they print it; without acceleration, ISTA. */
static void expect_proximal_gradient(double lambda, double decay, bool accelerated) {
    Matrix found = estimates();
    double lipschitz = lipschitz_by_power_iteration(), worst = 0;
    for (int b = 0; b < SAMPLES; b++) {
        double x[N] = {0}, z[N] = {0}, step[N], t = 1;
        for (int k = 0; k < LAYERS; k++) {
            double next_t = (1 + sqrt(1 + 4 * t * t)) / 2;
            descent(matrix_row(fixture.problem.test.y, b), z, step);
            for (int j = 0; j < N; j++) {
                double v = z[j] + step[j] / lipschitz;
                double next = copysign(fmax(fabs(v) - lambda * pow(decay, k) / lipschitz, 0), v);
                z[j] = next + (accelerated ? (t - 1) / next_t * (next - x[j]) : 0);
                x[j] = next;
            }
            t = next_t;
        }
        for (int j = 0; j < N; j++)
            worst = fmax(worst, fabs(matrix_row(found, b)[j] - x[j]));
    }
    cr_expect_lt(worst, 5e-6, "%s", fixture.network.method->name);
}

Test(networks, untrained_they_are_ista) {
    const char *const variants[] = {"method: ista",
                                    "method: lista",
                                    "method: lista-cp",
                                    "method: lista, tied: true",
                                    "method: lista-ss, p_max: 0",
                                    "method: lista-cpss, p_schedule: [0]",
                                    "method: lista-cp, thresholds: per-coordinate"};
    for (int i = 0; i < COUNT(variants); i++) {
        reopen(variants[i]);
        expect_proximal_gradient(0.4, 1, false);
    }
}

Test(networks, ista_with_a_falling_lambda_and_fista_follow_their_equations) {
    reopen("method: ista, lambda: 0.3, lambda_decay: 0.7");
    expect_proximal_gradient(0.3, 0.7, false);
    reopen("method: fista, lambda: 0.1");
    expect_proximal_gradient(0.1, 1, true);
}

/* The largest violation of: A^T r = lambda sign(x) on the support; and off it, |A^T r| <= bound. */
static double optimality_gap(double lambda, double bound) {
    Matrix found = estimates();
    double worst = 0;
    for (int b = 0; b < SAMPLES; b++) {
        double x[N], slope[N];
        for (int j = 0; j < N; j++)
            x[j] = matrix_row(found, b)[j];
        descent(matrix_row(fixture.problem.test.y, b), x, slope);
        for (int j = 0; j < N; j++)
            worst = fmax(worst, x[j] != 0 ? fabs(slope[j] - copysign(lambda, x[j])) : fabs(slope[j]) - bound);
    }
    return worst;
}

Test(networks, lasso_meets_its_optimality_conditions) {
    reopen("method: lasso, lambda: 0.05");
    cr_expect_lt(optimality_gap(0.05, 0.05), 5e-5);
}

Test(networks, the_oracle_solves_least_squares_on_the_true_support) {
    const char *const variants[] = {"method: oracle", "method: oracle, density: 0.8"};
    for (int i = 0; i < COUNT(variants); i++) {
        reopen(variants[i]);
        cr_expect_lt(optimality_gap(0, INFINITY), 1e-5);
        Matrix found = estimates();
        for (size_t e = 0; e < matrix_floats(found); e++)
            cr_assert_eq(found.data[e] != 0, fixture.problem.test.x.data[e] != 0);
    }
}

Test(networks, parameters_are_counted_as_published) {
    const struct {
        const char *settings;
        size_t count;
    } cases[] = {{"method: lista", 6000016},
                 {"method: lista-cpss", 2000016},
                 {"method: lista-ss, tied: true", 375016},
                 {"method: lista-cp, thresholds: per-coordinate", 2008000},
                 {"method: lista-cp, thresholds: fixed", 2000000},
                 {"method: alista", 32},
                 {"method: tilista", 125032},
                 {"method: ista", 0}};
    for (int i = 0; i < COUNT(cases); i++) {
        fixture_close(&fixture);
        fixture_open(&fixture, SOLO, "{test_samples: 1, validation_samples: 1, %s}", cases[i].settings);
        cr_expect_eq(network_parameter_count(&fixture.network), cases[i].count, "%s", cases[i].settings);
    }
}

Test(networks, schedules_give_the_counts_to_spare) {
    reopen("method: lista-cpss, p_step: 10, p_max: 35");
    cr_expect_arr_eq(fixture.network.spared, ((int[]){3, 6, 9, 10, 10, 10}), sizeof(int) * LAYERS);
    reopen("method: lista-ss, p_schedule: [0, 100, 50, 20]");
    cr_expect_arr_eq(fixture.network.spared, ((int[]){0, 29, 14, 6, 6, 6}), sizeof(int) * LAYERS);
}

Test(networks, the_fit_finds_a_rate_and_a_floor) {
    double by_layer[20];
    for (int k = 0; k < COUNT(by_layer); k++)
        by_layer[k] = fmax(-2 - 3.0 * k, -30.5);
    cr_expect_float_eq(convergence_fit(by_layer, 20).rate, 3, 1e-9);
    cr_expect_float_eq(convergence_fit(by_layer, 20).floor, -30.5, 1e-9);
    cr_expect_float_eq(convergence_fit(by_layer, 9).rate, 3, 1e-9);
    cr_expect(isnan(convergence_fit(by_layer, 9).floor));
    cr_expect(isnan(convergence_fit(by_layer, 2).rate));
}

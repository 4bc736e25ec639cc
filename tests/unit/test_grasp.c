#include "base/random.h"
#include "greedy/point.h"
#include "greedy/theory.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { M = 80, N = 100, S = 5 };
static double a[M * N], y[M], truth[N], x[N + 1];

static void draw(uint32_t seed, int count, double *values) {
    float *normals = calloc(count, sizeof *normals);
    random_normal((Draw){.seed = seed}, count, normals);
    for (int i = 0; i < count; i++)
        values[i] = normals[i];
    free(normals);
}

static void measure(int rows, int columns, const double *matrix, const double *signal, double *out) {
    for (int i = 0; i < rows; i++) {
        out[i] = 0;
        for (int j = 0; j < columns; j++)
            out[i] += matrix[i * columns + j] * signal[j];
    }
}

static void plant(uint32_t seed, double size) {
    draw(seed, M * N, a);
    memset(truth, 0, sizeof truth);
    for (int k = 0; k < S; k++)
        truth[(seed + 17 * k) % N] = size * (k % 2 ? 1 + k : -1 - k);
    measure(M, N, a, truth, y);
}

static double distance(const double *from, const double *to, int count) {
    double sum = 0;
    for (int j = 0; j < count; j++)
        sum = hypot(sum, from[j] - (to ? to[j] : 0));
    return sum;
}

static int non_zeros(const double *values, int count) {
    int found = 0;
    for (int j = 0; j < count; j++)
        found += values[j] != 0;
    return found;
}

Test(grasp, largest_entries_agree_with_counting_ranks) {
    enum { COUNT = 37 };
    for (uint32_t seed = 0; seed < 200; seed++) {
        float values[COUNT];
        int places[COUNT + 2], wanted = (int)seed % (COUNT + 2), expected = 0;
        random_normal((Draw){.seed = seed}, COUNT, values);
        for (int i = 0; seed % 2 && i < COUNT; i++)
            values[i] = roundf(2 * values[i]);
        int found = largest_entries(values, COUNT, wanted, places);
        for (int i = 0; i < COUNT; i++) {
            int rank = 0;
            for (int j = 0; j < COUNT; j++)
                rank +=
                    fabsf(values[j]) > fabsf(values[i]) || (fabsf(values[j]) == fabsf(values[i]) && j < i);
            if (rank < wanted && values[i] != 0)
                cr_assert_eq(places[expected++], i);
        }
        cr_assert_eq(found, expected);
    }
}

Test(grasp, built_in_derivatives_equal_finite_differences) {
    plant(1, 1);
    for (int i = 0; i < M; i++)
        y[i] = y[i] > 0;
    uf_cost costs[2];
    cr_assert_eq(uf_cost_least_squares(M, N, a, y, &costs[0], NULL), UF_OK);
    cr_assert_eq(uf_cost_logistic(M, N, a, y, 0.3, &costs[1], NULL), UF_OK);
    for (uf_cost *cost = costs; cost < costs + 2; cost++) {
        double value[4] = {0.5, 0, -1, 0.2}, gradient[4], hessian[16], up[4], down[4], h = 1e-5;
        uf_sparse at = {4, (int[]){3, 40, 77, N - 1 + cost->intercept}, value};
        cost->evaluate(cost->context, &at, gradient);
        cost->hessian(cost->context, &at, hessian);
        for (int k = 0; k < 4; k++) {
            value[k] += h;
            double above = cost->evaluate(cost->context, &at, up);
            value[k] -= 2 * h;
            double below = cost->evaluate(cost->context, &at, down);
            value[k] += h;
            cr_expect_float_eq(gradient[k], (above - below) / (2 * h), 1e-7);
            for (int j = 0; j < 4; j++)
                cr_expect_float_eq(hessian[4 * k + j], (up[j] - down[j]) / (2 * h), 1e-7);
        }
        uf_cost_free(cost);
    }
}

Test(grasp, every_variant_recovers_a_signal_of_any_size) {
    for (int variant = 0; variant < 36; variant++) {
        double size = (double[]){1e-100, 1, 1e100}[variant / 12];
        plant(variant, size);
        uf_cost cost;
        cr_assert_eq(uf_cost_least_squares(M, N, a, y, &cost, NULL), UF_OK);
        uf_grasp_options options = uf_grasp_defaults(S);
        options.step = variant % 3;
        options.debias = variant / 3 % 2;
        if (variant / 6 % 2 && options.step != UF_STEP_NEWTON)
            cost.hessian = NULL;
        cr_assert_eq(uf_grasp_solve(&cost, &options, x, NULL), UF_OK);
        cr_expect_lt(distance(x, truth, N), 1e-6 * size, "variant %d", variant);
        cr_expect_leq(non_zeros(x, N), S);
        uf_cost_free(&cost);
    }
}

Test(grasp, singular_systems_end_at_the_best_iterate) {
    for (int sparsity = 1; sparsity <= N; sparsity += 11) {
        plant(sparsity, 1);
        draw(99, M, y);
        for (int i = 0; i < M; i++)
            a[i * N] = 0, a[i * N + 1] = a[i * N + 2] = a[i * N + 3] = y[i] + a[i * N + 4];
        uf_cost cost;
        uf_grasp *grasp = NULL;
        uf_grasp_options options = uf_grasp_defaults(sparsity);
        cr_assert_eq(uf_cost_least_squares(M, N, a, y, &cost, NULL), UF_OK);
        cr_assert_eq(uf_grasp_create(&cost, &options, &grasp, NULL), UF_OK);
        double first = uf_grasp_latest(grasp, x), lowest = first, fitted[M];
        while (!uf_grasp_done(grasp)) {
            cr_assert_eq(uf_grasp_iterate(grasp, NULL), UF_OK);
            lowest = fmin(lowest, uf_grasp_latest(grasp, x));
            cr_assert_leq(non_zeros(x, N), sparsity);
        }
        cr_expect_eq(uf_grasp_best(grasp, x), lowest);
        measure(M, N, a, x, fitted);
        cr_expect_float_eq(pow(distance(fitted, y, M), 2) / 2, lowest, 1e-9);
        cr_expect_lt(lowest, sparsity > M + 3 ? 1e-12 : first);
        uf_grasp_free(grasp);
        uf_cost_free(&cost);
    }
}

/* sum of cosh(x_j - truth_j), less 1000: no Hessian, not quadratic, and negative. */
static double own_cost(void *context, const uf_sparse *at, double *gradient) {
    const double *centre = context;
    double dense[N], sum = -1000;
    point_expand(at, N, dense);
    for (int j = 0; j < N; j++)
        sum += cosh(dense[j] - centre[j]);
    for (int k = 0; k < at->count; k++)
        gradient[k] = sinh(at->value[k] - centre[at->index[k]]);
    return sum;
}

Test(grasp, a_cost_of_ones_own_needs_only_a_gradient) {
    plant(3, 1);
    uf_cost cost = {.dimension = N, .context = truth, .evaluate = own_cost};
    uf_grasp_options options = uf_grasp_defaults(S);
    cr_assert_eq(uf_grasp_solve(&cost, &options, x, NULL), UF_OK);
    cr_expect_lt(distance(x, truth, N), 1e-4);

    uf_error error;
    options.step = UF_STEP_NEWTON;
    cr_expect_eq(uf_grasp_solve(&cost, &options, x, &error), UF_BAD_INPUT);
    cr_expect_not_null(strstr(error.message, "Hessian"));
    options = uf_grasp_defaults(N + 1);
    cr_expect_eq(uf_grasp_solve(&cost, &options, x, &error), UF_BAD_INPUT);
    options.sparsity = S;
    truth[0] = NAN;
    cr_expect_eq(uf_grasp_solve(&cost, &options, x, &error), UF_BAD_INPUT);
    cr_expect_not_null(strstr(error.message, "finite"));
}

Test(grasp, the_intercept_is_neither_penalised_nor_counted) {
    plant(4, 1);
    for (int i = 0; i < M; i++)
        y[i] = i < M / 4;
    uf_cost cost;
    uf_grasp_options options = uf_grasp_defaults(2);
    cr_assert_eq(uf_cost_logistic(M, N, a, y, 1e5, &cost, NULL), UF_OK);
    cr_assert_eq(uf_grasp_solve(&cost, &options, x, NULL), UF_OK);
    cr_expect_float_eq(x[N], log(1.0 / 3), 1e-5);
    cr_expect_eq(non_zeros(x, N), 2);
    uf_cost_free(&cost);
}

static StableHessian constant_of(TheoryProblem problem, int order) {
    StableHessian constant;
    cr_assert_eq(stable_hessian(&problem, order, 1, &constant, NULL), UF_OK);
    return constant;
}

/* Columns with the Gram matrix (1 - c) I + c: any k have the eigenvalues 1 - c and 1 + (k - 1) c. */
static TheoryProblem equiangular(int columns, double c) {
    memset(a, 0, sizeof a);
    for (int j = 0; j < columns; j++) {
        a[j * columns + j] = sqrt(1 - c);
        a[columns * columns + j] = sqrt(c);
    }
    return (TheoryProblem){.rows = columns + 1, .columns = columns, .a = a};
}

Test(theory, constants_equal_the_closed_form) {
    StableHessian tiny = constant_of(equiangular(10, 0.05), 4);
    cr_expect(tiny.exact && tiny.verdict == VERDICT_CERTIFIED);
    cr_expect_float_eq(tiny.lower, 1.15 / 0.95, 1e-12);
    cr_expect_eq(tiny.upper, tiny.lower);
    cr_expect_float_eq(tiny.isometry, 0.2 / 2.1, 1e-12);

    StableHessian large = constant_of(equiangular(50, 0.2), 8);
    cr_expect(!large.exact);
    cr_expect_str_eq(verdict_name(large.verdict), "refuted");
    cr_expect_float_eq(large.lower, 3, 1e-10);
    cr_expect_float_eq(large.upper, 3, 1e-10);
}

Test(theory, the_logistic_condition_turns_on_the_ridge) {
    TheoryProblem problem = equiangular(50, 0.2);
    problem.logistic = true;
    double alpha = 2.4 / problem.rows, enough = alpha / (4 * (sqrt(2) - 1));
    problem.ridge = 1.01 * enough;
    cr_expect_eq(constant_of(problem, 8).verdict, VERDICT_CERTIFIED);
    cr_expect_float_eq(constant_of(problem, 8).upper, 1 + alpha / (4 * problem.ridge), 1e-10);
    problem.ridge = 0.99 * enough;
    cr_expect_eq(constant_of(problem, 8).verdict, VERDICT_UNKNOWN);
    problem.ridge = 0;
    cr_expect_eq(constant_of(problem, 8).verdict, VERDICT_REFUTED);
}

Test(theory, bounds_enclose_the_constant_of_all_pairs) {
    enum { ROWS = 20, COLUMNS = 300 };
    draw(5, ROWS * COLUMNS, a);
    double least = INFINITY, most = 0;
    for (int j = 0; j < COLUMNS; j++)
        for (int k = 0; k < j; k++) {
            double p = 0, q = 0, r = 0;
            for (const double *row = a; row < a + ROWS * COLUMNS; row += COLUMNS)
                p += row[j] * row[j], q += row[k] * row[k], r += row[j] * row[k];
            least = fmin(least, (p + q) / 2 - hypot((p - q) / 2, r));
            most = fmax(most, (p + q) / 2 + hypot((p - q) / 2, r));
        }
    TheoryProblem problem = {.rows = ROWS, .columns = COLUMNS, .a = a};
    StableHessian constant = constant_of(problem, 2);
    cr_expect(!constant.exact && constant.lower <= most / least && most / least <= constant.upper);
    cr_expect(isinf(constant_of(problem, ROWS + 1).lower));
}

/* The bound's constants were restored from a garbled copy of the authors' slides, and not checked against the
 * paper. */
Test(theory, the_error_bound_holds_at_every_iteration) {
    enum { SIDE = 14, SPARSITY = 2 };
    for (uint32_t seed = 0; seed < 6; seed++) {
        double signal[SIDE] = {[3] = 2, [9] = -0.02}, noise[SIDE], gradient[SIDE] = {0};
        draw(seed, SIDE * SIDE, a);
        for (int i = 0; i < SIDE * SIDE; i++)
            a[i] = 0.01 * a[i] + (i % (SIDE + 1) == 0);
        measure(SIDE, SIDE, a, signal, y);
        draw(seed + 100, SIDE, noise);
        for (int i = 0; i < SIDE; i++) {
            y[i] += noise[i] *= 1e-3 * seed;
            for (int j = 0; j < SIDE; j++)
                gradient[j] -= a[i * SIDE + j] * noise[i];
        }
        float size[SIDE];
        int places[SIDE];
        double pull = 0;
        relative_sizes(gradient, SIDE, size);
        for (int k = largest_entries(size, SIDE, 3 * SPARSITY, places); k-- > 0;)
            pull = hypot(pull, gradient[places[k]]);

        StableHessian constant = constant_of((TheoryProblem){SIDE, SIDE, .a = a}, 4 * SPARSITY);
        cr_assert(constant.exact && constant.verdict == VERDICT_CERTIFIED);
        uf_cost cost;
        uf_grasp *grasp = NULL;
        uf_grasp_options options = uf_grasp_defaults(SPARSITY);
        options.debias = false;
        cr_assert_eq(uf_cost_least_squares(SIDE, SIDE, a, y, &cost, NULL), UF_OK);
        cr_assert_eq(uf_grasp_create(&cost, &options, &grasp, NULL), UF_OK);
        for (int iteration = 0; iteration <= 12; iteration++) {
            uf_grasp_latest(grasp, x);
            cr_expect_leq(distance(x, signal, SIDE),
                          theorem_error_bound(&constant, iteration, distance(signal, NULL, SIDE), pull));
            cr_assert_eq(uf_grasp_iterate(grasp, NULL), UF_OK);
        }
        uf_grasp_free(grasp);
        uf_cost_free(&cost);
    }
}

#include "base/random.h"
#include "greedy/batch.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { M = 61, N = 123, SIGNALS = 20, S = 12 };
static float a[M][N], truth[SIGNALS][N], y[SIGNALS][M], x[SIGNALS][N];
static const Link LINEAR = {.slope = 1};

static void draw_problem(void) {
    random_normal((Draw){.seed = 1}, M * N, (float *)a);
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++)
            a[i][j] /= sqrtf(M);
    for (int b = 0; b < SIGNALS; b++) { /* the first is zero */
        int order[N];
        random_permutation((Draw){.sample = b}, N, order);
        for (int k = 0; k < b / 2; k++)
            truth[b][order[k]] = (k % 2 ? 0.2F : -0.3F) * (float)(k + 1);
    }
}

TestSuite(greedy_batch, .init = draw_problem);

static void measure(Link f, float noise) {
    for (int b = 0; b < SIGNALS; b++) {
        random_normal((Draw){.seed = 2, .sample = b}, M, y[b]);
        for (int i = 0; i < M; i++) {
            double u = 0;
            for (int j = 0; j < N; j++)
                u += (double)a[i][j] * truth[b][j];
            y[b][i] = noise * y[b][i] + (float)(f.slope * u + f.amplitude * cos(f.frequency * u));
        }
    }
}

/* Solves the signals `at_once` at a time in one batch. */
static void solve(const Kernels *kernels, Link f, uf_grasp_options options, int at_once) {
    Arena arena = {0};
    Matrix columns = matrix_new(&arena, N, M);
    matrix_transpose((Matrix){(float *)a, M, N, N}, columns);
    GreedyBatch *batch = greedy_batch_new(&arena, kernels, columns, f, options, SIGNALS);
    for (int first = 0; first < SIGNALS; first += at_once) {
        greedy_batch_start(batch, (Matrix){y[first], at_once, M, M});
        for (int iteration = 0; iteration < options.max_iterations; iteration++)
            greedy_batch_iterate(batch);
        greedy_batch_estimates(batch, (Matrix){x[first], at_once, N, N});
    }
    arena_free(&arena);
}

static double relative_error(void) {
    double error = 0, size = 0;
    for (int b = 0; b < SIGNALS; b++)
        for (int j = 0; j < N; j++) {
            error += pow(x[b][j] - truth[b][j], 2);
            size += pow(truth[b][j], 2);
        }
    return sqrt(error / size);
}

Test(greedy_batch, recovers_linear_and_nonlinear_signals_with_every_kernel_set) {
    const Link links[] = {LINEAR, {10, 1, 2}, {2, 1, 1}};
    for (int set = 0; kernels_available(set); set++)
        for (int variant = 0; variant < 9; variant++) {
            uf_grasp_options options = uf_grasp_defaults(S);
            options.step = variant / 3;
            measure(links[variant % 3], 0);
            solve(kernels_available(set), links[variant % 3], options, SIGNALS);
            cr_expect_lt(relative_error(), 1e-5, "variant %d", variant);
        }
}

Test(greedy_batch, recovers_signals_of_any_size_without_debiasing) {
    uf_grasp_options options = uf_grasp_defaults(S);
    options.debias = false;
    for (int round = 0; round < 2; round++) {
        for (int b = 0; b < SIGNALS; b++)
            for (int j = 0; j < N; j++)
                truth[b][j] = ldexpf(truth[b][j], round ? -180 : 90);
        measure(LINEAR, 0);
        solve(kernels_available(0), LINEAR, options, SIGNALS);
        cr_expect_lt(relative_error(), 1e-5);
    }
}

Test(greedy_batch, a_signal_does_not_depend_on_its_neighbours) {
    static float together[SIGNALS][N];
    measure(LINEAR, 0.01F);
    solve(kernels_available(0), LINEAR, uf_grasp_defaults(S), SIGNALS);
    cr_expect_lt(relative_error(), 0.05);
    memcpy(together, x, sizeof x);
    solve(kernels_available(0), LINEAR, uf_grasp_defaults(S), 1);
    cr_expect_arr_eq(x, together, sizeof x);
}

Test(greedy_batch, singular_systems_still_explain_the_measurements) {
    for (int i = 0; i < M; i++)
        a[i][0] = 0, a[i][1] = a[i][2] = a[i][3];
    for (int b = 0; b < SIGNALS; b++)
        truth[b][2] = 1;
    measure(LINEAR, 0);
    for (int sparsity = M / 3 + 1; sparsity <= N; sparsity += N - (M / 3 + 1)) {
        solve(kernels_available(0), LINEAR, uf_grasp_defaults(sparsity), SIGNALS);
        for (int b = 0; b < SIGNALS; b++) {
            int used = 0;
            for (int j = 0; j < N; j++)
                used += x[b][j] != 0;
            cr_expect_leq(used, sparsity);
            for (int i = 0; i < M; i++) {
                double u = 0;
                for (int j = 0; j < N; j++)
                    u += (double)a[i][j] * x[b][j];
                cr_assert_float_eq(u, y[b][i], 1e-4);
            }
        }
    }
}

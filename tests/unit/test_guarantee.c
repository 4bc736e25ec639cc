/* The constructive proof of Chen, Liu, Wang and Yin's theorems 2 and 3. With W = Wa and
 *     e_0 = s B,   theta_k = mu e_(k-1) + C_W sigma,   e_k = (2 s - 1) mu e_(k-1) + 2 s C_W sigma,
 * every signal of at most s non-zeros, none above B, under noise of l1 norm at most sigma, has after layer k
 * an l1 error of at most e_k and no false non-zero. */
#include "methods/coupled.h"
#include "support/fixture.h"

#include <criterion/criterion.h>

enum { SAMPLES = 3 * TILE_ROWS, LAYERS = 12, M = 250, N = 500 };
static const float B = 2;

/* Half of the samples sit on the limits: every magnitude B, and all the noise in one measurement. */
static void draw_sample(const Problem *problem, int s, float sigma, int b, float *x, float *y) {
    int order[N];
    float values[M], total = 0;
    bool extreme = b % 2;
    random_permutation((Draw){.sample = b}, N, order);
    random_normal((Draw){.sample = b, .part = 1}, M, values);
    for (int i = 0; i < M; i++)
        total += fabsf(values[i]);
    for (int i = 0; i < M; i++)
        y[i] = extreme ? sigma * (float)(i == b % M) : sigma * values[i] / total;
    for (int i = 0; i < s; i++) {
        x[order[i]] = copysignf(extreme ? B : fminf(fabsf(values[i]), B), values[i]);
        row_add(matrix_row(problem->sensing.columns, order[i]), x[order[i]], M, y);
    }
}

static void expect_within_bound(const Pass *pass, Matrix truth, int k, double bound) {
    for (int b = 0; b < SAMPLES; b++) {
        Sparse x = pass->activations[b / TILE_ROWS * pass->slots + k].x;
        const float *wanted = matrix_row(truth, b);
        double error = 0;
        bool has_false_nonzero = false;
        for (int j = 0; j < N; j++)
            error += fabsf(wanted[j]);
        for (int e = x.start[b % TILE_ROWS]; e < x.start[b % TILE_ROWS + 1]; e++) {
            error += fabsf(x.value[e] - wanted[x.index[e]]) - fabsf(wanted[x.index[e]]);
            has_false_nonzero |= wanted[x.index[e]] == 0 && fabsf(x.value[e]) > 1e-6;
        }
        if (has_false_nonzero || error > bound + 1e-5)
            cr_assert_fail("layer %d, sample %d: error %g against the bound %g", k, b, error, bound);
    }
}

static void check_guarantee(const char *method, int seed, float sigma) {
    Fixture fixture;
    fixture_open(&fixture, SOLO,
                 "{method: %s, seed: %d, layers: %d, snr_db: inf, test_samples: 9, validation_samples: 9}",
                 method, seed, LAYERS);
    Network *network = &fixture.network;
    Matrix analytic = fixture.problem.analysis.analytic;
    double mu = fixture.problem.coherence, largest_weight = 0;
    int s = problem_guaranteed_sparsity(&fixture.problem);
    cr_assert(s >= 2 && (2 * s - 1) * mu < 1 && (2 * s + 1) * mu >= 1);
    for (size_t i = 0; i < matrix_floats(analytic); i++)
        largest_weight = fmax(largest_weight, fabsf(analytic.data[i]));

    Pass pass;
    Samples samples = samples_new(&fixture.arena, &fixture.problem.sensing, SAMPLES);
    for (int b = 0; b < SAMPLES; b++)
        draw_sample(&fixture.problem, s, sigma, b, matrix_row(samples.x, b), matrix_row(samples.y, b));
    pass_open(&pass, &fixture.arena, network, SAMPLES, true);
    pass_begin(&pass, samples);
    double bound = s * B;
    for (int k = 0; k < LAYERS; k++) {
        matrix_scale(analytic, 1, network_matrix(network, W, k));
        network_fill(network, THETA, k, (float)(mu * bound + largest_weight * sigma));
        bound = (2 * s - 1) * mu * bound + 2 * s * largest_weight * sigma;
        pass_forward(&pass, k);
        expect_within_bound(&pass, samples.x, k + 1, bound);
    }
    cr_expect_lt(bound, s * B / 4, "the bound must say something");
    fixture_close(&fixture);
}

Test(guarantee, the_proofs_parameters_meet_its_bound_on_every_sample) {
    fixture_start_mpi();
    for (int seed = 1; seed <= 2; seed++) {
        check_guarantee("lista-cp", seed, seed == 1 ? 0 : 0.02F);
        check_guarantee("lista-cpss", seed, seed == 1 ? 0 : 0.02F);
    }
    fixture_stop_mpi();
}

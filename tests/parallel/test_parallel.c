/* Run under mpirun, one test a launch. Only cr_expect: a failed cr_assert would leave the other ranks
 * waiting. */
#include "linalg/linalg.h"
#include "support/fixture.h"

#include <criterion/criterion.h>
#include <lapacke.h>
#include <stdlib.h>

static Group world;
static Arena arena;

static void start(void) {
    world = fixture_start_mpi();
}

static void finish(void) {
    arena_free(&arena);
    fixture_stop_mpi();
}

TestSuite(parallel, .init = start, .fini = finish);

typedef enum Kind { GAUSSIAN, REPEATED_COLUMNS, IDENTITY } Kind;

static Dense test_matrix(int m, int n, Kind kind) {
    Dense a = dense_new(&arena, m, n);
    float *column = ARENA_NEW(&arena, float, m);
    for (int j = 0; j < n; j++) {
        random_normal((Draw){.sample = kind == REPEATED_COLUMNS ? j % 20 : j}, m, column);
        for (int i = 0; i < m; i++)
            a.data[j * m + i] = kind == IDENTITY ? (float)(i == j % m) : column[i];
    }
    return a;
}

static Dense copy_of(Dense a) {
    Dense copy = dense_new(&arena, a.rows, a.columns);
    memcpy(copy.data, a.data, sizeof(double) * a.rows * a.columns);
    return copy;
}

static double largest_gap(const double *a, const double *b, int count) {
    double gap = 0;
    for (int i = 0; i < count; i++)
        gap = fabs(a[i] - b[i]) <= gap ? gap : fabs(a[i] - b[i]);
    return gap;
}

/* (A A^T + I)^-1 A, by LAPACK's Cholesky solve. */
static Dense ridge_solution(Dense a) {
    int m = a.rows;
    Dense gram = dense_new(&arena, m, m), solution = copy_of(a);
    for (int i = 0; i < m; i++)
        for (int l = 0; l <= i; l++) {
            gram.data[l * m + i] = i == l;
            for (int j = 0; j < a.columns; j++)
                gram.data[l * m + i] += a.data[j * m + i] * a.data[j * m + l];
        }
    LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', m, a.columns, gram.data, m, solution.data, m);
    return solution;
}

static void check_factorisation(Group group, int m, int n, Kind kind) {
    Dense a = test_matrix(m, n, kind), product = dense_new(&arena, m, n);
    int rank = MIN(kind == REPEATED_COLUMNS ? 20 : m, MIN(m, n));
    double *expected = ARENA_NEW(&arena, double, m + n), *weights = ARENA_NEW(&arena, double, m + n);
    LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'N', m, n, copy_of(a).data, m, expected, NULL, 1, NULL, 1);
    Svd svd;
    uf_error error;
    cr_expect_eq(linalg_svd(group, a, &arena, &svd, &error), UF_OK);
    cr_expect_eq(svd.rank, rank, "%d x %d", m, n);
    cr_expect_lt(largest_gap(svd.singular, expected, rank), 1e-10, "%d x %d", m, n);
    linalg_compose(group, &svd, svd.singular, product, &error);
    cr_expect_lt(largest_gap(product.data, a.data, m * n), 1e-10, "%d x %d", m, n);
    for (int r = 0; r < svd.rank; r++)
        weights[r] = svd.singular[r] / (svd.singular[r] * svd.singular[r] + 1);
    linalg_compose(group, &svd, weights, product, &error);
    cr_expect_lt(largest_gap(product.data, ridge_solution(a).data, m * n), 1e-10, "%d x %d", m, n);
}

Test(parallel, scalapack_agrees_with_lapack) {
    const int shapes[][2] = {{1, 1}, {1, 5}, {4, 1}, {2, 2}, {30, 50}, {64, 64}, {131, 200}, {150, 70}};
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(world.comm, world.rank % 2, 0, &half);
    for (int i = 0; i < COUNT(shapes); i++)
        for (Kind kind = GAUSSIAN; kind <= IDENTITY; kind++)
            check_factorisation(world, shapes[i][0], shapes[i][1], kind);
    check_factorisation(group_of(half), 70 + world.rank % 2, 90, GAUSSIAN); /* two grids at once */
    MPI_Comm_free(&half);
}

static const char *const NETWORKS[] = {"lista",
                                       "lista-cpss, tied: true",
                                       "lista-ss, thresholds: per-coordinate",
                                       "lista-cp, train_samples: 11",
                                       "lista-cp, batch: 2",
                                       "lvamp"};

static void begin(Fixture *fixture, Group group, const char *network, const char *training) {
    fixture_open(fixture, group,
                 "{m: 13, n: 21, layers: 3, validation_samples: 70, test_samples: 9, method: %s, %s}",
                 network, training);
    fixture_begin_training(fixture, group);
}

/* After one step Adam's first moment is a tenth of the gradient. */
Test(parallel, gradients_agree_with_one_rank) {
    for (int i = 0; i < COUNT(NETWORKS); i++) {
        Fixture alone, together;
        begin(&alone, SOLO, NETWORKS[i], "recipe: end-to-end");
        begin(&together, world, NETWORKS[i], "recipe: end-to-end");
        trainer_step(&alone.trainer);
        trainer_step(&together.trainer);
        optimiser_gather(&together.trainer.network_learner.optimiser);
        const float *expected = alone.trainer.network_learner.optimiser.mean,
                    *found = together.trainer.network_learner.optimiser.mean;
        double squares = 0, gap = 0;
        for (size_t p = 0; p < alone.network.learned_end; p++) {
            squares += pow(expected[p], 2);
            gap += pow(found[p] - expected[p], 2);
        }
        cr_expect_lt(sqrt(gap), 1e-5 * sqrt(squares), "%s", NETWORKS[i]);
        fixture_close(&alone);
        fixture_close(&together);
    }
}

/* Odd ranks use other kernels, as on a cluster of mixed processors. */
Test(parallel, ranks_never_drift_apart) {
    const char *const trainings[] = {"steps: 40", "recipe: end-to-end, steps: 15",
                                     "recipe: layerwise, steps: 18"};
    if (world.rank % 2)
        setenv("UNFOLD_KERNELS", "baseline", 1);
    for (int i = 0; i < COUNT(NETWORKS) * COUNT(trainings); i++) {
        Fixture fixture;
        begin(&fixture, world, NETWORKS[i / COUNT(trainings)], trainings[i % COUNT(trainings)]);
        while (!fixture.trainer.progress.finished)
            trainer_step(&fixture.trainer);
        uint64_t own = hash_bytes(HASH_START, fixture.network.values,
                                  sizeof(float) * fixture.network.learned_end),
                 first = own;
        group_broadcast(world, &first, sizeof first);
        cr_expect_eq(own, first, "%s, %s", NETWORKS[i / COUNT(trainings)], trainings[i % COUNT(trainings)]);
        fixture_close(&fixture);
    }
}

Test(parallel, one_ranks_failure_reaches_all) {
    uf_error error = {""};
    uf_status own = world.rank == world.size - 1 ? BAD_INPUT(&error, "the last rank's") : UF_OK;
    cr_expect_eq(group_agree(world, own, &error), UF_BAD_INPUT);
    cr_expect_str_eq(error.message, "the last rank's");
    cr_expect_eq(group_agree(world, UF_OK, &error), UF_OK);
}

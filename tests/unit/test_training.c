#include "support/fixture.h"

#include <criterion/criterion.h>

static Fixture fixture;

static void start_mpi(void) {
    fixture_start_mpi();
}

static void finish(void) {
    fixture_close(&fixture);
    fixture_stop_mpi();
}

TestSuite(training, .init = start_mpi, .fini = finish);

/* Returns a copy of the values at the start. */
static float *begin(const char *settings) {
    fixture_open(&fixture, SOLO, "{m: 10, n: 20, layers: 3, validation_samples: 64, test_samples: 9, %s}",
                 settings);
    fixture_begin_training(&fixture, SOLO);
    float *start = ARENA_NEW(&fixture.arena, float, fixture.network.size);
    return memcpy(start, fixture.network.values, sizeof(float) * fixture.network.size);
}

static float largest_change(float *start, int tensor, int k) {
    Matrix before = tensor_view(&fixture.network.tensors[tensor], start, k);
    float largest = 0;
    for (size_t i = 0; i < matrix_floats(before); i++)
        largest = fmaxf(largest, fabsf(network_matrix(&fixture.network, tensor, k).data[i] - before.data[i]));
    return largest;
}

enum { THETA, GAMMA, W };

Test(training, adams_first_step_has_the_size_of_the_rate) {
    float *start = begin("method: lista-cp, recipe: end-to-end, learning_rate: 0.002");
    trainer_step(&fixture.trainer);
    for (int k = 0; k < 3; k++) {
        cr_expect_float_eq(largest_change(start, THETA, k), 0.002, 1e-6);
        cr_expect_float_eq(largest_change(start, W, k), 0.002, 1e-6);
        cr_expect_eq(largest_change(start, GAMMA, k), 0);
    }
}

Test(training, thresholds_stay_non_negative) {
    begin("method: lista-cp, recipe: end-to-end, learning_rate: 0.01, lambda: 0.001, density: 1");
    for (int step = 0; step < 20; step++) {
        trainer_step(&fixture.trainer);
        for (int k = 0; k < 3; k++)
            cr_expect_geq(network_scalar(&fixture.network, THETA, k), 0);
    }
}

Test(training, layerwise_trains_the_new_layer_and_then_all_so_far) {
    float *before = begin("method: lista-cp, recipe: layerwise, steps: 9");
    const double rates[] = {5e-4, 1e-4, 1e-5};
    for (int stage = 0; stage < 9; stage++) {
        trainer_step(&fixture.trainer);
        for (int k = 0; k < 3; k++) {
            bool learns = stage % 3 == 0 ? k == stage / 3 : k <= stage / 3;
            cr_expect_float_eq(largest_change(before, W, k), learns ? rates[stage % 3] : 0, 1e-7);
            cr_expect_float_eq(largest_change(before, THETA, k), learns ? rates[stage % 3] : 0, 1e-7);
        }
        memcpy(before, fixture.network.values, sizeof(float) * fixture.network.size);
    }
    cr_expect(fixture.trainer.progress.finished);
}

Test(training, a_layerwise_stage_ends_when_its_patience_runs_out) {
    begin("method: lista-cp, recipe: layerwise, patience: 7, learning_rate: 0");
    while (!fixture.trainer.progress.finished)
        trainer_step(&fixture.trainer);
    cr_expect_eq(fixture.trainer.progress.course.steps, 3 * 3 * 7);
}

Test(training, fast_ends_on_the_best_that_validation_saw) {
    begin("method: lista-cpss, steps: 300, learning_rate: 1");
    while (!fixture.trainer.progress.finished)
        trainer_step(&fixture.trainer);
    const History *history = fixture.trainer.history;
    double errors[3] = {0}, best = INFINITY;
    for (int i = 0; i < history->count; i++)
        best = fmin(best, history->entries[i].validation_error);
    pass_evaluate(&fixture.trainer.network_learner.evaluation, fixture.problem.validation, 2, 3, errors);
    cr_expect_float_eq(errors[2] / 64, best, 1e-4 * best);
    cr_expect_leq(fixture.trainer.progress.course.steps, 300);
}

Test(training, a_fixed_set_is_gone_through_once_an_epoch) {
    enum { SET = 10, BATCH = 4 };
    begin("method: lista-cp, train_samples: 10, batch: 4, density: 0.5");
    Samples set = samples_new(&fixture.arena, &fixture.problem.sensing, SET);
    sampler_draw(&fixture.trainer.feed.sampler, PURPOSE_TRAIN, 0, NULL, set);
    int seen[2][SET] = {0};
    for (int position = 0; position < 2 * SET; position++) {
        const float *x = matrix_row(feed_batch(&fixture.trainer.feed, position / BATCH).x, position % BATCH);
        for (int i = 0; i < SET; i++)
            seen[position / SET][i] +=
                memcmp((const char *)x, (const char *)matrix_row(set.x, i), sizeof(float) * 20) == 0;
    }
    for (int i = 0; i < 2 * SET; i++)
        cr_expect_eq(seen[i / SET][i % SET], 1);
}

Test(training, a_long_history_keeps_its_ends_and_even_steps_between) {
    begin("method: lista-cp");
    History *history = history_new(&fixture.arena, 3);
    for (int step = 0; step < 3000; step++) {
        history_add(history, (HistoryEntry){.step = step}, &fixture.network);
        bool even = history->count <= HISTORY_CAPACITY && history->entries[history->count - 1].step == step;
        for (int i = 0; i < history->count - 1; i++)
            even = even && history->entries[i].step == i * history->stride;
        cr_assert(even, "at step %d", step);
    }
    cr_expect_gt(history->count, HISTORY_CAPACITY / 2);
}

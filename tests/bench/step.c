/* Times the trainer's own step, drawing the samples included, and inference, on one rank.
 * Usage: bench_step start|trained BATCH,BATCH... JOB_TEXT
 * Starts from the method's start, or from what the job trains. Prints a line for each batch: the median
 * seconds of an end-to-end step, and of inference. */
#include "base/blas.h"
#include "base/clock.h"
#include "base/median.h"
#include "support/fixture.h"

#include <stdlib.h>

enum { UNTIMED = 2, FEWEST_REPEATS = 3, MOST_REPEATS = 21 };
static const double ENOUGH_SECONDS = 1;

typedef struct Timer {
    double seconds[UNTIMED + MOST_REPEATS], total;
    int count;
} Timer;

static bool wants_more(const Timer *timer) {
    return timer->count < UNTIMED + (timer->total < ENOUGH_SECONDS ? MOST_REPEATS : FEWEST_REPEATS);
}

static void note(Timer *timer, double start) {
    timer->total += timer->seconds[timer->count++] = clock_seconds() - start;
}

static double time_steps(Fixture *fixture) {
    Timer timer = {0};
    for (fixture_begin_training(fixture, SOLO); wants_more(&timer);) {
        double start = clock_seconds();
        trainer_step(&fixture->trainer);
        note(&timer, start);
    }
    trainer_close(&fixture->trainer);
    return fixture->trainer.progress.finished ? NAN
                                              : median_of(timer.seconds + UNTIMED, timer.count - UNTIMED);
}

static double time_inference(const Fixture *fixture, int batch) {
    Arena arena = {0};
    Timer timer = {0};
    Pass pass;
    Sampler sampler = sampler_new(&arena, &fixture->problem);
    Samples samples = samples_new(&arena, &fixture->problem.sensing, batch);
    pass_open(&pass, &arena, &fixture->network, MIN(batch, EVALUATION_SAMPLES), false);
    if (arena.failed)
        abort();
    while (wants_more(&timer)) {
        sampler_draw(&sampler, PURPOSE_TEST, (uint64_t)timer.count * batch, NULL, samples);
        double start = clock_seconds();
        pass_infer(&pass, (Samples){.y = samples.y}, samples.x);
        note(&timer, start);
    }
    arena_free(&arena);
    return median_of(timer.seconds + UNTIMED, timer.count - UNTIMED);
}

static void train(Fixture *fixture) {
    for (fixture_begin_training(fixture, SOLO); !fixture->trainer.progress.finished;)
        trainer_step(&fixture->trainer);
    trainer_close(&fixture->trainer);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return UF_BAD_INPUT;
    fixture_start_mpi();
    blas_use_one_thread();
    denormals_flush();
    Fixture fixture;
    fixture_open(&fixture, SOLO, "%s", argv[3]);
    Settings *settings = &fixture.network.settings;
    bool learns = settings->recipe != NULL, trained = strcmp(argv[1], "trained") == 0;
    if (learns && trained)
        train(&fixture);
    settings->recipe = "end-to-end";
    settings->steps = 1000;
    settings->learning_rate =
        trained ? 1e-12 : 1e-4; /* the peer's rate, or one that keeps the weights trained */
    for (char *batches = argv[2]; *batches; batches += *batches == ',') {
        settings->batch = (int)strtol(batches, &batches, 10);
        if (!trained)
            network_start(&fixture.network, &fixture.problem.analysis);
        double inference = time_inference(&fixture, settings->batch);
        printf("%g %g\n", learns ? time_steps(&fixture) : NAN, inference);
    }
    fixture_close(&fixture);
    fixture_stop_mpi();
    return 0;
}

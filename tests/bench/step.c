/* Times the trainer's own step, drawing the samples included, and then a forward pass, on one rank.
 * Usage: bench_step WARM_STEPS KEY=VALUE...     Prints the two medians in seconds, and the share of
 * non-zeros. The first WARM_STEPS are not timed; a negative count trains to the end of the recipe and times
 * no step. */
#include "base/blas.h"
#include "base/clock.h"
#include "job/job.h"
#include "methods/registry.h"
#include "train/trainer.h"

#include <stdlib.h>

enum { REPEATS = 21, UNTIMED = 2 };

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double seconds[UNTIMED + REPEATS]) {
    qsort(seconds + UNTIMED, REPEATS, sizeof *seconds, ascending);
    return seconds[UNTIMED + REPEATS / 2];
}

static double time_steps(Trainer *trainer, int warm_steps) {
    double seconds[UNTIMED + REPEATS];
    trainer_begin(trainer);
    for (int step = 0; step != warm_steps && !trainer->progress.finished; step++)
        trainer_step(trainer);
    for (int i = 0; i < COUNT(seconds); i++) {
        if (trainer->progress.finished)
            return NAN;
        seconds[i] = -clock_seconds();
        trainer_step(trainer);
        seconds[i] += clock_seconds();
    }
    return median(seconds);
}

static double time_inference(const Network *network, const Problem *problem, int batch, double *density) {
    Arena arena = {0};
    Pass pass;
    Sampler sampler = sampler_new(&arena, problem);
    Samples samples = samples_new(&arena, &problem->sensing, batch);
    double seconds[UNTIMED + REPEATS] = {0}, nonzeros = 0;
    pass_open(&pass, &arena, network, MIN(batch, EVALUATION_SAMPLES), false);
    for (int i = 0; i < COUNT(seconds) && !arena.failed; i++) {
        sampler_draw(&sampler, PURPOSE_TEST, (uint64_t)i * batch, NULL, samples);
        seconds[i] = -clock_seconds();
        pass_infer(&pass, (Samples){.y = samples.y}, samples.x);
        seconds[i] += clock_seconds();
    }
    for (size_t i = 0; i < matrix_floats(samples.x) && !arena.failed; i++)
        nonzeros += samples.x.data[i] != 0;
    *density = nonzeros / batch / samples.x.columns;
    arena_free(&arena);
    return median(seconds);
}

static uf_status measure(const Settings *settings, int batch, const Problem *problem, int warm_steps,
                         uf_error *error) {
    Arena arena = {0};
    Network network;
    Trainer trainer = {0};
    double step = NAN, density = NAN;
    network_open(&network, &arena, method_find(settings->method), settings, &problem->sensing,
                 problem->analysis.rank, problem->kernels);
    uf_status status = group_agree_on_memory(SOLO, &arena, error);
    if (!status)
        network_start(&network, &problem->analysis);
    if (!status && settings->recipe &&
        !(status = trainer_open(&trainer, &network, problem, recipe_find(settings->recipe), SOLO, error)))
        step = time_steps(&trainer, warm_steps);
    trainer_close(&trainer);
    if (!status) {
        double inference = time_inference(&network, problem, batch, &density);
        printf("%g %g %g\n", step, inference, density);
    }
    arena_free(&arena);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return UF_BAD_INPUT;
    MPI_Init(NULL, NULL);
    blas_use_one_thread();
    denormals_flush();
    Job job;
    Problem problem = {0};
    const Kernels *kernels = NULL;
    uf_error error;
    uf_status status = job_parse(&job, "bench", "test_samples: 64", argv + 2, argc - 2, &error);
    if (!status && !(status = kernels_choose(&kernels, &error)) &&
        !(status = problem_open(&problem, &job.trials->settings, kernels, SOLO, &error)))
        status = measure(&job.trials->settings, MAX(job.trials->settings.batch, 1), &problem,
                         (int)strtol(argv[1], NULL, 10), &error);
    if (status)
        fprintf(stderr, "%s\n", error.message);
    problem_close(&problem);
    job_free(&job);
    MPI_Finalize();
    return status;
}

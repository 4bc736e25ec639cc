#include "support/fixture.h"

#include "methods/registry.h"

#include <stdarg.h>
#include <stdlib.h>

Group fixture_start_mpi(void) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return group_of(MPI_COMM_WORLD);
}

void fixture_stop_mpi(void) {
    MPI_Finalize();
}

/* Not cr_assert, which would leave the other ranks waiting. */
static void require(uf_status status, const uf_error *error) {
    if (status) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

void fixture_open(Fixture *fixture, Group group, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    uf_error error;
    const Kernels *kernels = NULL;
    *fixture = (Fixture){0};
    require(job_parse(&fixture->job, "fixture", text, NULL, 0, &error), &error);
    const Settings *settings = &fixture->job.trials->settings;
    require(kernels_choose(&kernels, &error), &error);
    require(problem_open(&fixture->problem, settings, kernels, group, &error), &error);
    network_open(&fixture->network, &fixture->arena, method_find(settings->method), settings,
                 &fixture->problem.sensing, fixture->problem.analysis.rank, kernels);
    network_start(&fixture->network, &fixture->problem.analysis);
}

void fixture_begin_training(Fixture *fixture, Group group) {
    uf_error error;
    const Recipe *recipe = recipe_find(fixture->network.settings.recipe);
    require(trainer_open(&fixture->trainer, &fixture->network, &fixture->problem, recipe, group, &error),
            &error);
    trainer_begin(&fixture->trainer);
}

void fixture_close(Fixture *fixture) {
    trainer_close(&fixture->trainer);
    problem_close(&fixture->problem);
    job_free(&fixture->job);
    arena_free(&fixture->arena);
}

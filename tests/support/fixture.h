/* A trial set up as a study would do it, for tests to look inside. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "job/job.h"
#include "train/trainer.h"

typedef struct Fixture {
    Arena arena;
    Job job;
    Problem problem;
    Network network;
    Trainer trainer;
} Fixture;

/* Starts MPI, and returns all its ranks. */
Group fixture_start_mpi(void);
void fixture_stop_mpi(void);

/* Opens the first trial of a job, given as a printf format, with its network started. Aborts on failure. */
void fixture_open(Fixture *fixture, Group group, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Opens the trainer too, and begins. */
void fixture_begin_training(Fixture *fixture, Group group);

void fixture_close(Fixture *fixture);

#endif

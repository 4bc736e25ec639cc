/* A job, checked whole and expanded into its trials. */
#ifndef JOB_JOB_H
#define JOB_JOB_H

#include "job/trial.h"
#include "problem/class_problem.h"

enum { MAX_TRIALS = 100000 };

typedef struct Job {
    Arena arena;
    const char *text;
    Trial *trials; /* in the order of the job, each once */
    int count;
    NamedProblem opened; /* data to classify that the check has loaded, so that the run need not */
} Job;

/* Each override is KEY=VALUE. Free the job whatever these return. */
uf_status job_read(Job *job, const char *path, char *const *overrides, int override_count, uf_error *error);
uf_status job_parse(Job *job, const char *name, const char *text, char *const *overrides, int override_count,
                    uf_error *error);

void job_free(Job *job);

#endif

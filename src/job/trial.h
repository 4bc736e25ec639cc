/* One point of the grid: its names, and what it will cost. */
#ifndef JOB_TRIAL_H
#define JOB_TRIAL_H

#include "base/error.h"
#include "base/hash.h"
#include "base/record.h"
#include "settings/settings.h"

typedef struct Trial {
    Settings settings;
    Id id, problem;
    Id config, problem_config; /* the same without the seed: equal among a trial's repeats */
    int position;              /* in the job */
    double cost;               /* about its multiply-adds */
} Trial;

Trial trial_of(const Settings *settings);

bool trial_is_trained(const Trial *trial);

/* Estimates. */
double trial_memory_bytes(const Trial *trial, int ranks);
double trial_stored_bytes(const Trial *trial, bool with_weights);
double trial_problem_stored_bytes(const Trial *trial);

/* The most ranks among which a step can be split with a gain. */
int trial_useful_ranks(const Trial *trial);

/* Adds the ids and a field for every key of the id, set or not: the start of the trial's row of results. */
void trial_describe(const Trial *trial, Record *row);

#endif

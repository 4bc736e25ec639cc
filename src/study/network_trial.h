/* A trial on the recovery problem: start a network, train it with checkpoints, and score it. */
#ifndef STUDY_NETWORK_TRIAL_H
#define STUDY_NETWORK_TRIAL_H

#include "study/worker.h"

typedef struct TrialRun {
    const Trial *trial;
    const Problem *problem;
    const Worker *worker;
    Group group;
    double started, earlier_seconds; /* the second: what stopped runs had spent on it */
    Record records[TRIAL_RECORDS];   /* the group's first rank adds the results */
} TrialRun;

/* Collective. `text` gets the result in a few words, or what went wrong. */
Outcome network_trial_run(TrialRun *run, uf_error *text);

#endif

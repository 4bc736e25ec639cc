/* A trial on the recovery problem: start a network, train it with checkpoints, and score it. */
#ifndef STUDY_NETWORK_TRIAL_H
#define STUDY_NETWORK_TRIAL_H

#include "study/worker.h"

/* Collective. `text` gets the result in a few words, or what went wrong. */
Outcome network_trial_run(TrialRun *run, uf_error *text);

#endif

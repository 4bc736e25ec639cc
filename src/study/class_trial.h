/* A trial on a classification problem: fit a sparse classifier to all samples and to each training fold. */
#ifndef STUDY_CLASS_TRIAL_H
#define STUDY_CLASS_TRIAL_H

#include "study/worker.h"

/* On one rank. `text` gets the result in a few words, or what went wrong. */
Outcome class_trial_run(TrialRun *run, uf_error *text);

#endif

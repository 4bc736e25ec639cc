/* Progress on standard error. Whole lines, so that it reads the same in a terminal and in a log. */
#ifndef STUDY_PROGRESS_H
#define STUDY_PROGRESS_H

#include "study/messages.h"

typedef struct Meter {
    int done, total, ranks;
    double cost_left;               /* running trials included */
    double cost_done, rank_seconds; /* of the trials that this run has finished */
    double started, last_line;
} Meter;

/* A Notify: one line on standard error. */
void tell_user(const char *message);

Meter meter_start(int done, int total, double cost_left, int ranks);
void meter_trial_ended(Meter *meter, const Trial *trial, int ranks, const Report *report);

/* Shows a sign of life if there has been none for a while. */
void meter_tick(Meter *meter);

#endif

/* Why a run should stop early: USR1, TERM, INT, or its time limit. This is the program's one piece of global
 * state. */
#ifndef STUDY_STOP_H
#define STUDY_STOP_H

#include <stdbool.h>

/* Call first of all: until then these signals kill the process. A second INT still does. */
void stop_on_signals(void);

/* Counts from now; INFINITY lifts the limit. */
void stop_after(double seconds);

bool stop_requested(void);

#endif

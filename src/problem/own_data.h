/* Brings a user's files into a problem, in the units that networks work in. */
#ifndef PROBLEM_OWN_DATA_H
#define PROBLEM_OWN_DATA_H

#include "problem/problem.h"

/* Fills the sensing matrix and its units. */
uf_status problem_load_matrix(Problem *problem, uf_error *error);

/* Fills whichever recordings the settings name, and scales the units to the training signals. */
uf_status problem_load_recordings(Problem *problem, uf_error *error);

/* What the recordings take. */
double problem_recorded_bytes(const Settings *settings);

#endif

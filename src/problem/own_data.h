/* Brings a user's files into a problem, in the units that networks work in. */
#ifndef PROBLEM_OWN_DATA_H
#define PROBLEM_OWN_DATA_H

#include "problem/problem.h"

/* Fills the matrix and the recordings that the settings name, and the units. */
uf_status problem_load_files(Problem *problem, uf_error *error);

/* What the recordings take. */
double problem_recorded_bytes(const Settings *settings);

#endif

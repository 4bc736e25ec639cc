/* Chooses the units that networks work in, and converts a problem's own data to them. */
#ifndef PROBLEM_UNITS_H
#define PROBLEM_UNITS_H

#include "problem/problem.h"

/* From the matrix and from `signals`, which may be empty, but never from the test set. */
uf_status problem_normalise(Problem *problem, const Recording *signals, uf_error *error);

/* Whether column j is zero, or so faint beside the others that entry j of x is best left at zero. */
bool column_is_mute(const Sensing *sensing, int j);

#endif

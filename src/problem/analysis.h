/* What is worked out from the matrix, once for all of a problem's trials. */
#ifndef PROBLEM_ANALYSIS_H
#define PROBLEM_ANALYSIS_H

#include "problem/problem.h"

/* Collective. Fills the problem's analysis and coherence; `scratch` may be freed afterwards. */
uf_status problem_analyse(Problem *problem, Group group, Arena *scratch, uf_error *error);

#endif

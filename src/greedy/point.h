/* Points with few non-zeros, and choosing the largest entries. */
#ifndef GREEDY_POINT_H
#define GREEDY_POINT_H

#include "base/arena.h"

#include <unfold/grasp.h>

uf_sparse point_new(Arena *arena, int capacity);
void point_copy(uf_sparse *to, const uf_sparse *from);
void point_expand(const uf_sparse *x, int length, double *dense);

/* wide = x, with zeros listed at the ascending indices `extra` too. */
void point_widen(const uf_sparse *x, const int *extra, int count, uf_sparse *wide);

/* size = |value| in proportion to the largest, so that any doubles can be ranked as floats. */
void relative_sizes(const double *value, int count, float *size);

/* Lists in ascending order the places of at most `wanted` entries, the largest in magnitude, and returns how
 * many. Zeros are never listed, and ties go to the earlier place. `places` has room for wanted + 1. */
int largest_entries(const float *value, int count, int wanted, int *places);

#endif

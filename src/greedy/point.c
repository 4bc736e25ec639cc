#include "greedy/point.h"

#include "base/common.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

uf_sparse point_new(Arena *arena, int capacity) {
    return (uf_sparse){.index = ARENA_NEW(arena, int, capacity), .value = ARENA_NEW(arena, double, capacity)};
}

void point_copy(uf_sparse *to, const uf_sparse *from) {
    to->count = from->count;
    memcpy(to->index, from->index, sizeof *to->index * from->count);
    memcpy(to->value, from->value, sizeof *to->value * from->count);
}

void point_expand(const uf_sparse *x, int length, double *dense) {
    memset(dense, 0, sizeof *dense * length);
    for (int k = 0; k < x->count; k++)
        dense[x->index[k]] = x->value[k];
}

void point_widen(const uf_sparse *x, const int *extra, int count, uf_sparse *wide) {
    int old = 0, added = 0, k = 0;
    for (; old < x->count || added < count; k++) {
        int from_x = old < x->count ? x->index[old] : INT32_MAX;
        int from_extra = added < count ? extra[added] : INT32_MAX;
        wide->index[k] = MIN(from_x, from_extra);
        wide->value[k] = from_x <= from_extra ? x->value[old++] : 0;
        added += from_extra <= from_x;
    }
    wide->count = k;
}

void relative_sizes(const double *value, int count, float *size) {
    double largest = DBL_MIN;
    for (int i = 0; i < count; i++)
        largest = MAX(largest, fabs(value[i]));
    for (int i = 0; i < count; i++)
        size[i] = (float)(fabs(value[i]) / largest);
}

/* Magnitudes of floats are ordered as their bits are. */
static inline int32_t magnitude_bits(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits & INT32_MAX;
}

static int count_above(const float *value, int count, int32_t bound) {
    int above = 0;
    for (int i = 0; i < count; i++)
        above += magnitude_bits(value[i]) > bound;
    return above;
}

/* Bisects for the threshold: counting vectorises, where a quickselect would mispredict its branches. */
int largest_entries(const float *value, int count, int wanted, int *places) {
    int32_t low = 0, high = INT32_MAX;
    int above = 0; /* entries above `high`: never more than wanted */
    while (low < high && above < wanted) {
        int32_t middle = low + (high - low) / 2;
        int found = count_above(value, count, middle);
        if (found > wanted)
            low = middle + 1;
        else
            high = middle, above = found;
    }
    int listed = 0, ties = high > 0 ? wanted - above : 0;
    for (int i = 0; i < count; i++) {
        int32_t bits = magnitude_bits(value[i]);
        places[listed] = i;
        listed += bits > high;
        if (ties > 0 && bits == high)
            listed++, ties--;
    }
    return listed;
}

#ifndef BASE_MEDIAN_H
#define BASE_MEDIAN_H

#include <stdlib.h>

static inline int ascending_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values, of which there is at least one. */
static inline double median_of(double *values, int count) {
    qsort(values, count, sizeof *values, ascending_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif

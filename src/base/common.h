#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <math.h>
#include <sys/param.h> /* MIN, MAX */

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline double decibels(double ratio) {
    return 10 * log10(ratio);
}

#endif

#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <sys/param.h> /* MIN, MAX */

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

#endif

#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline void clock_sleep(double seconds) {
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
}

/* For polling: sleeps a little longer each time, up to a millisecond. Start `naps` at zero. */
static inline void clock_nap(int *naps) {
    *naps += *naps < 50;
    clock_sleep(2e-5 * *naps);
}

#endif

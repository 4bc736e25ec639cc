#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double clock_seconds(void) {
    return clock_read(CLOCK_MONOTONIC);
}

/* This thread's time on a core, which other work on the machine does not inflate. */
static inline double clock_core_seconds(void) {
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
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

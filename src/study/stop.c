#include "study/stop.h"

#include "base/clock.h"

#include <math.h>
#include <signal.h>

static volatile sig_atomic_t signalled;
static double deadline = INFINITY;

static void note_signal(int number) {
    (void)number;
    signalled = 1;
}

void stop_on_signals(void) {
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a quota becomes an error from write */
}

void stop_after(double seconds) {
    deadline = clock_seconds() + seconds;
}

bool stop_requested(void) {
    return signalled || clock_seconds() >= deadline;
}

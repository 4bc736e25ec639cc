/* One rank's part in running trials. */
#ifndef STUDY_WORKER_H
#define STUDY_WORKER_H

#include "problem/problem.h"
#include "store/store.h"
#include "study/messages.h"

enum { CACHED_PROBLEMS = 16 };

typedef struct CachedProblem {
    Id id;
    int group_size; /* the process grid decides the rounding */
    Problem *problem;
} CachedProblem;

typedef struct Worker {
    const Store *store;
    const Kernels *kernels;
    Notify *notify;

    /* Called between steps; says whether to stop. On rank 0 this is also where the other ranks are served. */
    bool (*poll)(void *context);
    void *context;

    CachedProblem problems[CACHED_PROBLEMS]; /* the most recently used first */
} Worker;

/* Collective over the assignment's ranks. Runs the trial and saves its piece; the first rank's report counts.
 */
Report worker_run(Worker *worker, const Assignment *assignment);

void worker_close(Worker *worker);

#endif

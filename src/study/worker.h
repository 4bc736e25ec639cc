/* One rank's part in running trials. */
#ifndef STUDY_WORKER_H
#define STUDY_WORKER_H

#include "problem/class_problem.h"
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

    /* A classification's trials come together, so one problem is enough. */
    NamedProblem classified;
    NamedProblem lent; /* by the job, on rank 0 */
} Worker;

typedef struct TrialRun {
    const Trial *trial;
    const Problem *problem; /* one of these two, once it is open */
    ClassProblem *class_problem;
    const Worker *worker;
    Group group;
    double started, earlier_seconds; /* the second: what stopped runs had spent on it */
    Record records[TRIAL_RECORDS];   /* the group's first rank adds the results */
} TrialRun;

/* Collective over the assignment's ranks. Runs the trial and saves its piece; the first rank's report counts.
 */
Report worker_run(Worker *worker, const Assignment *assignment);

void worker_close(Worker *worker);

#endif

/* What rank 0 and the other ranks say to each other. */
#ifndef STUDY_MESSAGES_H
#define STUDY_MESSAGES_H

#include "job/trial.h"

#include <mpi.h>

typedef enum Tag {
    TAG_ASSIGNMENT, /* from rank 0 */
    TAG_STOP,       /* from rank 0: save and report */
    TAG_QUIT,       /* from rank 0, with the run's status */
    TAG_REPORT,     /* from a group's first rank, when its trial ends */
    TAG_NOTICE,     /* to rank 0: a line for the user */
} Tag;

typedef struct Assignment {
    Trial trial;
    int run;
    bool problem_only;  /* the trial is finished, but its problem's piece has to be redone */
    bool problem_known; /* the published file has its problem */
    bool saves_problem; /* first, so that the other trials of the problem need not all do so */
    int rank_count;
    int *ranks; /* ascending */
} Assignment;

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_DIVERGED,
    OUTCOME_FAILED,
    OUTCOME_STOPPED,
    OUTCOME_UNSAVED
} Outcome;

typedef struct Report {
    Outcome outcome;
    double seconds; /* in this run */
    uf_error text;  /* the result, or what went wrong */
} Report;

/* To every one of its ranks but rank 0. */
void assignment_send(const Assignment *assignment);

/* After message_arrived has announced one. It lives in the arena. */
Assignment assignment_receive(const MPI_Status *announced, Arena *arena);

bool message_arrived(int source, int tag, MPI_Status *announced);

#endif

/* The order in which trials are handed out, and how many ranks each gets. `plan` shows what `run` does. */
#ifndef STUDY_QUEUE_H
#define STUDY_QUEUE_H

#include "job/trial.h"

typedef struct Queue {
    const Trial **trials;
    int count, next;
    double cost; /* of those still waiting */
} Queue;

/* Sorts the trials, costliest first, with those of one problem together. */
Queue queue_of(const Trial **trials, int count);

/* Takes the next trial and says how many of the idle ranks it gets; NULL if it needs more, or none is left.
 */
const Trial *queue_take(Queue *queue, int idle, int *ranks);

/* How many of the ranks run trials. Rank 0 only serves when many groups will be asking for work: it answers
 * nobody while it sets a problem up or writes a piece, and they would lose more than it gives. */
int queue_workers(const Queue *queue, int ranks);

/* Refuses a trial that asks for more ranks than there are. */
uf_status queue_check(const Queue *queue, int ranks, uf_error *error);

#endif

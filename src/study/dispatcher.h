/* Rank 0 hands trials to whichever ranks are free, itself included. While it trains, it serves the others
 * between its steps; among many ranks it only serves. */
#ifndef STUDY_DISPATCHER_H
#define STUDY_DISPATCHER_H

#include "store/inventory.h"
#include "store/lock.h"
#include "study/progress.h"
#include "study/queue.h"
#include "study/worker.h"

typedef struct Round {
    Queue queue;
    const Inventory *inventory; /* from before the round */
    const Lock *lock;
    int run;
    Meter meter;
    int failures; /* trials that failed in it */
} Round;

/* On rank 0. Returns when no rank has work: the queue is empty, or the run was stopped, or a piece could not
 * be saved. */
uf_status dispatch(Round *round, Worker *worker, uf_error *error);

/* On the other ranks: takes assignments until rank 0 dismisses them with the status that this returns. */
uf_status serve(Worker *worker);
void dismiss(uf_status status);

#endif

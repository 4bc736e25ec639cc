/* Keeps a second run off a study. The kernel's lock settles it on one machine, and goes when its process
 * dies. Between machines it may be missing or local (NFS, Lustre), so the holder also keeps a heartbeat in
 * the file. */
#ifndef STORE_LOCK_H
#define STORE_LOCK_H

#include "store/store.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct Lock {
    const Store *store;
    int descriptor;
    char owner[128]; /* "HOST PID" */
    pthread_t heart;
    sem_t released;
    atomic_bool lost; /* another run took over while this one was frozen; it must publish nothing */
} Lock;

/* Makes the study's folder. Takes up to 10 s after a run on another machine has died. */
uf_status lock_acquire(Lock *lock, const Store *store, Notify *notify, uf_error *error);

/* Removes the folder too, if nothing is left in it. */
void lock_release(Lock *lock);

#endif

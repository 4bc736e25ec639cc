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

/* Refuses a study that cannot be written. Makes its folder, or clears that of what killed runs left
 * half-written. Takes 11 s after a run on another machine has died. */
uf_status lock_acquire(Lock *lock, const Store *store, Notify *notify, uf_error *error);

/* Looks now, where `lost` may be a heartbeat behind. */
bool lock_is_held(const Lock *lock);

/* Removes the folder too, if nothing is left in it. */
void lock_release(Lock *lock);

#endif

/* Ranks that work on one trial. Everything but group_slice is collective. A group of one never calls MPI. */
#ifndef GROUP_GROUP_H
#define GROUP_GROUP_H

#include "base/arena.h"
#include "base/error.h"

#include <mpi.h>
#include <stddef.h>

typedef struct Group {
    MPI_Comm comm;
    int rank, size;
} Group;

#define SOLO ((Group){MPI_COMM_SELF, 0, 1})

typedef struct Slice {
    size_t first, count;
} Slice;

Group group_of(MPI_Comm comm);

/* All ranks, or SOLO in a program that has not started MPI. */
Group group_world(void);

/* A rank's even share of `total` items, in whole granules. The first ranks get what does not divide. */
Slice group_slice(Group group, int rank, size_t total, size_t granule);

/* Gives every rank the status and message of the first that failed. Call it before the next collective. */
uf_status group_agree(Group group, uf_status status, uf_error *error);
uf_status group_agree_on_memory(Group group, const Arena *arena, uf_error *error);

int group_max(Group group, int value);
/* The same for a wait that may be long: it sleeps where MPI would spin. */
int group_max_patiently(Group group, int value);

void group_sum(Group group, double *values, size_t count);

/* From rank 0. */
void group_broadcast(Group group, void *data, size_t bytes);

/* The two halves of an allreduce, so that each rank can work on its slice in between. The sum runs in rank
 * order, whatever the network's topology. `inbox` has room for a slice from every rank. */
Slice group_reduce_slices(Group group, float *values, size_t total, size_t granule, float *inbox);
void group_share_slices(Group group, float *values, size_t total, size_t granule);

#endif

#include "group/group.h"

#include "base/clock.h"
#include "base/common.h"

enum { LARGEST_MESSAGE = 1 << 27, AT_ONCE = 32 };
enum { TAG_REDUCE, TAG_SHARE };

Group group_of(MPI_Comm comm) {
    Group group = {comm, 0, 1};
    MPI_Comm_rank(comm, &group.rank);
    MPI_Comm_size(comm, &group.size);
    return group;
}

Group group_world(void) {
    int started = 0;
    MPI_Initialized(&started);
    return started ? group_of(MPI_COMM_WORLD) : SOLO;
}

Slice group_slice(Group group, int rank, size_t total, size_t granule) {
    size_t granules = (total + granule - 1) / granule, share = granules / group.size,
           rest = granules % group.size;
    size_t first = MIN(total, granule * (rank * share + MIN((size_t)rank, rest)));
    return (Slice){first, MIN(total - first, granule * (share + ((size_t)rank < rest)))};
}

uf_status group_agree(Group group, uf_status status, uf_error *error) {
    int first_failed = group.size - group_max(group, status ? group.size - group.rank : 0);
    if (group.size == 1 || first_failed == group.size)
        return status;
    int shared = status;
    MPI_Bcast(&shared, 1, MPI_INT, first_failed, group.comm);
    MPI_Bcast(error, sizeof *error, MPI_BYTE, first_failed, group.comm);
    return shared;
}

uf_status group_agree_on_memory(Group group, const Arena *arena, uf_error *error) {
    return group_agree(group, arena->failed ? OUT_OF_MEMORY(error) : UF_OK, error);
}

int group_max(Group group, int value) {
    if (group.size > 1)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, group.comm);
    return value;
}

int group_max_patiently(Group group, int value) {
    if (group.size == 1)
        return value;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, group.comm, &request);
    for (int naps = 0, done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;)
        clock_nap(&naps);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return value;
}

void group_sum(Group group, double *values, size_t count) {
    for (size_t done = 0; group.size > 1 && done < count; done += LARGEST_MESSAGE)
        MPI_Allreduce(MPI_IN_PLACE, values + done, (int)MIN(count - done, LARGEST_MESSAGE), MPI_DOUBLE,
                      MPI_SUM, group.comm);
}

void group_broadcast(Group group, void *data, size_t bytes) {
    for (size_t done = 0; group.size > 1 && done < bytes; done += LARGEST_MESSAGE)
        MPI_Bcast((char *)data + done, (int)MIN(bytes - done, LARGEST_MESSAGE), MPI_BYTE, 0, group.comm);
}

/* Swaps slices with every other rank. Reducing, a rank sends theirs and collects copies of its own in the
 * inbox; sharing (no inbox), it sends its own and receives theirs in place. */
static void exchange(Group group, float *values, size_t total, size_t granule, float *inbox) {
    Slice own = group_slice(group, group.rank, total, granule);
    int tag = inbox ? TAG_REDUCE : TAG_SHARE;
    for (int first = 1; first < group.size; first += AT_ONCE) {
        MPI_Request requests[2 * AT_ONCE];
        int count = 0;
        for (int shift = first; shift < MIN(first + AT_ONCE, group.size); shift++) {
            int to = (group.rank + shift) % group.size, from = (group.rank + group.size - shift) % group.size;
            Slice sent = inbox ? group_slice(group, to, total, granule) : own;
            Slice received =
                inbox ? (Slice){from * own.count, own.count} : group_slice(group, from, total, granule);
            MPI_Irecv((inbox ? inbox : values) + received.first, (int)received.count, MPI_FLOAT, from, tag,
                      group.comm, &requests[count++]);
            MPI_Isend(values + sent.first, (int)sent.count, MPI_FLOAT, to, tag, group.comm,
                      &requests[count++]);
        }
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it ignores the count
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    }
}

Slice group_reduce_slices(Group group, float *values, size_t total, size_t granule, float *inbox) {
    Slice own = group_slice(group, group.rank, total, granule);
    exchange(group, values, total, granule, inbox);
    for (int from = 0; from < group.size; from++)
        for (size_t i = 0; from != group.rank && i < own.count; i++)
            values[own.first + i] += inbox[from * own.count + i];
    return own;
}

void group_share_slices(Group group, float *values, size_t total, size_t granule) {
    exchange(group, values, total, granule, NULL);
}

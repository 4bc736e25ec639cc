#include "study/queue.h"

#include "base/common.h"

#include <stdlib.h>

static int by_cost(const void *a, const void *b) {
    const Trial *left = *(const Trial *const *)a, *right = *(const Trial *const *)b;
    if (left->cost != right->cost)
        return left->cost < right->cost ? 1 : -1;
    int order = strcmp(left->problem.text, right->problem.text);
    return order ? order : left->position - right->position;
}

Queue queue_of(const Trial **trials, int count) {
    Queue queue = {trials, count, 0, 0};
    qsort(trials, count, sizeof(const Trial *), by_cost);
    for (int i = 0; i < count; i++)
        queue.cost += trials[i]->cost;
    return queue;
}

/* Ranks are spare only when every waiting trial can have one. A trial then gets them in proportion to its
 * cost. */
static int group_size(const Queue *queue, const Trial *trial, int idle) {
    if (!trial_is_trained(trial))
        return 1;
    if (trial->settings.ranks_per_trial != RANKS_AUTO)
        return trial->settings.ranks_per_trial;
    int spare = MAX(idle - (queue->count - queue->next), 0);
    int share = (int)lround(spare * fmin(trial->cost / queue->cost, 1));
    return share > 0 ? MIN(1 + share, trial_useful_ranks(trial)) : 1;
}

const Trial *queue_take(Queue *queue, int idle, int *ranks) {
    if (queue->next == queue->count)
        return NULL;
    const Trial *trial = queue->trials[queue->next];
    if ((*ranks = group_size(queue, trial, idle)) > idle)
        return NULL;
    queue->next++;
    queue->cost = fmax(queue->cost - trial->cost, 1);
    return trial;
}

int queue_workers(const Queue *queue, int ranks) {
    enum { MANY_GROUPS = 32 };
    int largest = 1;
    for (int i = 0; i < queue->count; i++)
        largest = MAX(largest, group_size(queue, queue->trials[i], 0));
    int groups = ranks / largest;
    return ranks - (groups >= MANY_GROUPS && queue->count > groups);
}

uf_status queue_check(const Queue *queue, int ranks, uf_error *error) {
    for (int i = queue->next; i < queue->count; i++) {
        int wanted = group_size(queue, queue->trials[i], 0);
        if (wanted > ranks)
            return BAD_INPUT(error,
                             "ranks_per_trial is %d, but there %s only %d; start more with mpirun -n %d",
                             wanted, ranks == 1 ? "is" : "are", ranks, wanted);
    }
    return UF_OK;
}

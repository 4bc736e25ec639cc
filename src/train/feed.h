/* One rank's slice of each training batch. A batch depends on the step alone, never on the number of ranks.
 */
#ifndef TRAIN_FEED_H
#define TRAIN_FEED_H

#include "problem/sampler.h"

typedef struct Feed {
    Sampler sampler;
    int batch, set_size; /* a set size of 0: fresh samples every step */
    Slice slice;
    Samples samples;
    int64_t step, epoch; /* that the samples and the order belong to */
    int *order;          /* (set_size) */
} Feed;

/* Check the arena for failure. */
Feed feed_new(Arena *arena, const Problem *problem, const Settings *settings, Group group);

Samples feed_batch(Feed *feed, int64_t step);

#endif

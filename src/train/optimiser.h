/* Adam over a group's ranks. A gradient is allreduced in two halves: each rank gets the sum of one slice,
 * updates that slice, and shares the result. So Adam's work is split too, and since every number has one
 * author the ranks cannot drift apart, even on different processors.
 *
 * A layer's matrices are updated as soon as its backward pass is done, while the gradient is in cache.
 * Only one layer's gradient ever exists. */
#ifndef TRAIN_OPTIMISER_H
#define TRAIN_OPTIMISER_H

#include "group/group.h"
#include "network/pass.h"
#include "train/recipe.h"

typedef struct Optimiser {
    Network *network;
    Group group;
    float *mean, *square; /* laid out like the network's values; a rank keeps only its slices current */
    Gradients storage;
    Gradients gradients; /* the part of the storage that this step wants */
    float *inbox, *log_change;
    Stage stage;
    AdamStep scalar_step, matrix_step;
} Optimiser;

/* Check the arena for failure. */
void optimiser_open(Optimiser *optimiser, Arena *arena, Network *network, Group group);

/* How many of the network's values, from the first, a stage can change. */
size_t stage_extent(const Stage *stage, const Network *network);

/* Step 0 clears the moments. */
void optimiser_begin_step(Optimiser *optimiser, const Stage *stage, int step);

/* Collective: call after each layer's backward pass, and at the end. */
void optimiser_after_layer(Optimiser *optimiser, int k);
void optimiser_end_step(Optimiser *optimiser);

/* Collective: makes every rank's moments whole, for a checkpoint. */
void optimiser_gather(Optimiser *optimiser);

#endif

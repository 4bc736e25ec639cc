/* Stratified folds that follow from the samples' contents and a seed, not from the order of the rows. */
#ifndef CLASSIFY_FOLDS_H
#define CLASSIFY_FOLDS_H

#include "base/arena.h"
#include "classify/dataset.h"

#include <stdint.h>

/* Nested validation leaves two folds out at a time, so it needs three, and its work grows as the square. */
enum { MIN_FOLDS = 3, USUAL_FOLDS = 5, MAX_FOLDS = 20 };

typedef struct Folds {
    int count, samples;
    int *fold;                /* (samples) */
    int *order;               /* (samples): fold after fold, each sorted by contents */
    int start[MAX_FOLDS + 1]; /* of each fold in `order` */
} Folds;

/* Five, or fewer for a rare class. */
int folds_default(const Dataset *data);

/* Copies of a sample share a fold, so that none is tested on a model that its twin trained. The exception is
 * a class with fewer distinct samples than folds. */
uf_status folds_make(Arena *arena, const Dataset *data, int count, uint32_t seed, Folds *folds,
                     uf_error *error);

#endif

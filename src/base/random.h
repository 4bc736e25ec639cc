/* Counter-based random numbers (Philox4x32-10). A draw depends on its address alone, never on the rank,
 * the processor or what was drawn before. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include <stdint.h>

/* The values are part of every stored result: append, never reorder. */
typedef enum Purpose {
    PURPOSE_MATRIX,
    PURPOSE_TRAIN,
    PURPOSE_VALIDATION,
    PURPOSE_TEST,
    PURPOSE_START,
    PURPOSE_SHUFFLE,
    PURPOSE_FOLDS,
    PURPOSE_THEORY,
} Purpose;

typedef struct Draw {
    uint32_t seed;
    Purpose purpose;
    uint64_t sample;
    uint32_t part; /* tells apart the draws of one sample: support, values, noise */
} Draw;

void random_bits(Draw draw, int count, uint32_t *bits);
void random_normal(Draw draw, int count, float *values);

/* A uniformly random order of 0 .. count - 1. */
void random_permutation(Draw draw, int count, int *order);

#endif

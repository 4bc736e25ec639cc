/* Draws a problem's samples. A sample depends on the seed, the purpose and its number alone. */
#ifndef PROBLEM_SAMPLER_H
#define PROBLEM_SAMPLER_H

#include "problem/problem.h"

typedef struct Sampler {
    const Problem *problem;
    uint32_t *bits; /* (n) */
    float *noise;   /* (m) */
    Sparse x;       /* one tile */
    uint32_t epoch; /* see sampler_renews_noise */
} Sampler;

Samples samples_new(Arena *arena, const Sensing *sensing, int count);

Sampler sampler_new(Arena *arena, const Problem *problem);

/* Whether a training sample also depends on the epoch: a recorded signal gets new noise in each. */
bool sampler_renews_noise(const Sampler *sampler);

/* Row b becomes the sample numbered first + b, or order[first + b] if there is an order.
 * Recorded signals start again after the last. */
void sampler_draw(const Sampler *sampler, Purpose purpose, uint64_t first, const int *order, Samples samples);

/* The summed squares of x, weighted as in the user's units. */
double samples_energy(const Sensing *sensing, Matrix x);

#endif

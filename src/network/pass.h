/* Samples on their way through a network. A pass holds all the memory that this needs, so a step allocates
 * nothing and threads can share a network. It goes layer by layer, a tile of samples at a time: a layer's
 * weights stay in cache, and its gradient is complete before the next one is begun. */
#ifndef NETWORK_PASS_H
#define NETWORK_PASS_H

#include "network/network.h"

/* One sample a row, in normalised units. */
typedef struct Samples {
    Matrix x; /* (b, n): the truth; no data where it is unknown */
    Matrix y; /* (b, m) */
} Samples;

static inline Samples samples_slice(Samples samples, int first, int rows) {
    return (Samples){samples.x.data ? matrix_slice(samples.x, first, rows) : samples.x,
                     matrix_slice(samples.y, first, rows)};
}

/* An estimate for one tile. The two arrays follow the pattern of x. */
typedef struct Activation {
    Sparse x;
    float *slope;    /* d x / d theta */
    float *gradient; /* d loss / d x */
} Activation;

typedef struct Pass {
    const Network *network;
    int tiles, slots; /* the room: tiles of samples, and estimates kept for each */
    Samples samples;
    Activation *activations; /* (tile, slot) */
    Matrix buffers[MAX_BUFFERS];
    void **states; /* (tile) */

    Matrix spread;     /* (TILE_ROWS, n): a sparse tile made dense */
    Sparse transposed; /* a sparse tile turned over */
} Pass;

/* Where a backward pass adds its gradients. */
typedef struct Gradients {
    float *scalars;               /* laid out like the network's values */
    Matrix matrices[MAX_TENSORS]; /* by tensor, for the layer at hand; no data: not wanted */
} Gradients;

/* Enough samples at a time to make reading the weights cheap. */
enum { EVALUATION_SAMPLES = 4 * TILE_ROWS };

/* Without `training` only the last three estimates are kept. Check the arena for failure. */
void pass_open(Pass *pass, Arena *arena, const Network *network, int samples, bool training);

/* What pass_open allocates. */
double pass_bytes(const Network *network, int samples, bool training);

/* Sets x_0 = 0. The pass borrows the samples. */
void pass_begin(Pass *pass, Samples samples);

/* Layers count from 0: layer k turns x_k into x_(k+1). */
void pass_forward(Pass *pass, int k);

/* The summed squared error of x_k, weighted as in the user's units. Fills `each` (b) unless it is NULL. */
double pass_error(const Pass *pass, int k, double *each);

/* Runs any number of samples through `depth` layers, as many at a time as fit. Adds to errors[k] the error
 * after layer k, for k from `first_scored` on. */
void pass_evaluate(Pass *pass, Samples samples, int first_scored, int depth, double *errors);

/* The network's estimates x (b, n) for any number of samples. Only the oracle needs their truth. */
void pass_infer(Pass *pass, Samples samples, Matrix x);

/* Sets the gradient at x_k to that of weight pass_error(k). Seed every estimate, then go backward.
 */
void pass_seed(Pass *pass, int k, float weight);
void pass_backward(Pass *pass, int k, const Gradients *gradients);

#endif

/* What a method's forward and backward work with: one layer, one tile of samples, and the operations that
 * layers are made of. A backward adds to the gradients; g_v below stands for d loss / d v. */
#ifndef NETWORK_LAYER_H
#define NETWORK_LAYER_H

#include "network/pass.h"

struct Layer {
    const Network *network;
    const Kernels *kernels;
    const Pass *pass;
    int tile, k, rows;
    Matrix y, truth;
    Activation *previous, *in, *out; /* x_(k-1), x_k and x_(k+1) */
    void *state;                     /* from the method's new_state */
    const Gradients *gradients;      /* in backward */
};

#define NO_MATRIX ((Matrix){0})

static inline Matrix layer_matrix(const Layer *layer, int tensor) {
    return network_matrix(layer->network, tensor, layer->k);
}

static inline float layer_scalar(const Layer *layer, int tensor) {
    return network_scalar(layer->network, tensor, layer->k);
}

static inline float *layer_scalar_gradient(const Layer *layer, int tensor) {
    return tensor_view(&layer->network->tensors[tensor], layer->gradients->scalars, layer->k).data;
}

static inline Sparse activation_gradient(const Activation *activation) {
    return sparse_with(activation->x, activation->gradient);
}

/* The buffer as layer k has it; layer_buffer gives this layer's. */
Matrix layer_buffer_at(const Layer *layer, int buffer, int k);

static inline Matrix layer_buffer(const Layer *layer, int buffer) {
    return layer_buffer_at(layer, buffer, layer->k);
}

/* The sum of the products of corresponding entries. */
float layer_inner(const Layer *layer, Matrix a, Matrix b);

/* The kernels' products with a sparse tile. Each turns to a dense product where that is faster. */

/* out = base + factor in weights */
void layer_multiply(const Layer *layer, Sparse in, Matrix weights, float factor, Matrix base, Matrix out);

/* out += factor in weights^T, on out's pattern */
void layer_multiply_sampled(const Layer *layer, Matrix in, Matrix weights, float factor, Sparse out);

/* The gradient of a learned matrix += factor left^T right, if it is wanted. */
void layer_add_outer(const Layer *layer, int tensor, Sparse left, Matrix right, float factor);

/* For v = x_k W + ..., with W a learned matrix: adds to the gradients of both. */
void layer_multiply_backward(const Layer *layer, int tensor, Matrix g_v);

/* r = y - A x_k */
void layer_residual(const Layer *layer, Matrix r);

/* For v = x_k + ...: g_x += g_v */
void layer_skip_backward(const Layer *layer, Sparse g_v);

/* The thresholds of a tensor, with this layer's support selection. */
Shrinkage layer_shrinkage(const Layer *layer, int thresholds);

/* Row b of x_(k+1) = shrink(row b of v). Call it for each row in turn, or layer_shrink for all. */
void layer_shrink_row(const Layer *layer, Matrix v, int b, Shrinkage rule);
void layer_shrink(const Layer *layer, Matrix v, int thresholds);

/* Adds to the thresholds' gradient and returns g_v. `levels` (b, 1) holds each sample's factor on the
 * thresholds, or no data if there is none. */
Sparse layer_shrink_backward(const Layer *layer, int thresholds, Matrix levels);

/* x_(k+1) = the non-zeros of x. */
void layer_emit(const Layer *layer, Matrix x);

#endif

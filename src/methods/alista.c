/* ALISTA (Liu, Chen, Wang and Yin, 2019): x = ss(x + gamma W (y - A x), theta), with W fixed.
 * With W y and G = W A at hand a layer is v = x + gamma (W y - G x), and has only sparse work. */
#include "methods/coupled.h"
#include "methods/sketch.h"

enum { GRAM = COUPLED_TENSOR_COUNT };
enum { W_Y, V, CORRECTION };

static const TensorSpec tensors[] = {
    THETA_TENSOR,
    [GAMMA] = {"gamma", .role = ROLE_SCALAR},
    W_TENSOR(ROLE_FIXED),
    [GRAM] = {"G^T", ROLE_DERIVED, AXIS_N, AXIS_N, .shared = true},
    {0},
};

static const BufferSpec buffers[] = {
    [W_Y] = {LIFETIME_PASS, AXIS_N},
    [V] = {LIFETIME_CALL, AXIS_N},
    [CORRECTION] = {LIFETIME_LAYER, AXIS_N},
    {0},
};

static void derive(Network *network) {
    matrix_multiply(network->sensing->columns, false, network_matrix(network, W, 0), true, 1, 0,
                    network_matrix(network, GRAM, 0));
}

static void forward(const Layer *layer) {
    Matrix w_y = layer_buffer(layer, W_Y), correction = layer_buffer(layer, CORRECTION),
           v = layer_buffer(layer, V);
    if (layer->k == 0)
        layer->kernels->dense_product(layer->y, layer_matrix(layer, W), 1, w_y);
    layer_multiply(layer, layer->in->x, layer_matrix(layer, GRAM), -1, w_y, correction);
    matrix_scale(correction, layer_scalar(layer, GAMMA), v);
    sparse_scatter(layer->in->x, 1, v);
    layer_shrink(layer, v, THETA);
}

static void backward(const Layer *layer) {
    Sparse g_v = layer_shrink_backward(layer, THETA, NO_MATRIX), g_x = activation_gradient(layer->in);
    Matrix dense_g_v = layer_buffer(layer, V);
    sparse_expand(g_v, dense_g_v);
    *layer_scalar_gradient(layer, GAMMA) += layer_inner(layer, dense_g_v, layer_buffer(layer, CORRECTION));
    sparse_gather(dense_g_v, g_x);
    layer_multiply_sampled(layer, dense_g_v, layer_matrix(layer, GRAM), -layer_scalar(layer, GAMMA), g_x);
}

const Method alista_method = {
    .name = "alista",
    .summary = "Analytic LISTA: one computed matrix; only steps and thresholds are learned.",
    .revision = 1,
    .keys = PROBLEM_KEYS TRAINING_KEYS SELECTION_KEYS "layers lambda thresholds",
    .gentle_up_to_db = INFINITY,
    .tensors = tensors,
    .buffers = buffers,
    .start = coupled_start_analytic,
    .derive = derive,
    .forward = forward,
    .backward = backward,
    .sketch = &coupled_sketch,
    .adopt = sketch_adopt_coupled,
};

#include "methods/coupled.h"

#include <math.h>

const BufferSpec coupled_buffers[] = {COUPLED_BUFFERS, {0}};

Matrix coupled_update(const Layer *layer) {
    Matrix v = layer_buffer(layer, UPDATE);
    layer->kernels->dense_product(layer_buffer(layer, RESIDUAL), layer_matrix(layer, W),
                                  layer_scalar(layer, GAMMA), v);
    sparse_scatter(layer->in->x, 1, v);
    return v;
}

Matrix coupled_update_backward(const Layer *layer, Sparse g_v) {
    Matrix r = layer_buffer(layer, RESIDUAL), pulled = layer_buffer(layer, PULLED);
    layer_multiply(layer, g_v, layer_matrix(layer, W), 1, NO_MATRIX, pulled);
    *layer_scalar_gradient(layer, GAMMA) += layer_inner(layer, pulled, r);
    layer_add_outer(layer, W, g_v, r, layer_scalar(layer, GAMMA));
    layer_skip_backward(layer, g_v);
    return pulled;
}

void coupled_measure_backward(const Layer *layer, Matrix g_u, float factor) {
    layer_multiply_sampled(layer, g_u, layer->network->sensing->columns, factor,
                           activation_gradient(layer->in));
}

void coupled_forward(const Layer *layer) {
    layer_residual(layer, layer_buffer(layer, RESIDUAL));
    layer_shrink(layer, coupled_update(layer), THETA);
}

void coupled_backward(const Layer *layer) {
    Sparse g_v = layer_shrink_backward(layer, THETA, NO_MATRIX);
    coupled_measure_backward(layer, coupled_update_backward(layer, g_v), -layer_scalar(layer, GAMMA));
}

static void start_weights(Network *network, Matrix weights, float factor) {
    for (int k = 0; k < network->tensors[W].layers; k++)
        matrix_scale(weights, factor, network_matrix(network, W, k));
    for (int k = 0; k < network->layers; k++)
        network_fill(network, GAMMA, k, 1);
}

void coupled_start_ista(Network *network, const Analysis *analysis) {
    double decay = isnan(network->settings.lambda_decay) ? 1 : network->settings.lambda_decay;
    start_weights(network, network->sensing->columns, 1 / analysis_lipschitz(analysis));
    for (int k = 0; k < network->layers; k++)
        network_fill(network, THETA, k,
                     network->settings.lambda * pow(decay, k) / analysis_lipschitz(analysis));
}

void coupled_start_analytic(Network *network, const Analysis *analysis) {
    start_weights(network, analysis->analytic, 1);
    for (int k = 0; k < network->layers; k++)
        network_fill(network, THETA, k, falling_threshold(network, analysis, k));
}

float falling_threshold(const Network *network, const Analysis *analysis, int k) {
    const double default_lambda = 0.4;
    /* Thresholds that start too low reach a better last layer, but leave the middle ones stuck. */
    double steepest_fall = network->settings.loss == LOSS_ALL_LAYERS ? 0.7 : 0.5;
    double measurement = sqrt(analysis->energy * network->sensing->n / analysis->rank);
    double first = 1.55 * measurement, last = fmax(2.5 * analysis->noise, 1e-5 * first);
    double fall = fmax(pow(fmin(last / first, 1), 1.0 / MAX(network->layers - 1, 1)), steepest_fall);
    return (float)(network->settings.lambda / default_lambda * first * pow(fall, k));
}

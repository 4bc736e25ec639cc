/* Learned AMP (Borgerding, Schniter and Rangan, 2017):
 *     v = y - A x + (|x|_0 / m) v,   x = soft(x + gamma W v, alpha |v| / sqrt(m)). */
#include "methods/coupled.h"

#include <math.h>

enum { ALPHA = THETA };
enum { LEVEL = COUPLED_BUFFER_COUNT, NEXT_G_V };

static const TensorSpec tensors[] = {
    [ALPHA] = {"alpha", ROLE_THRESHOLD, .units = UNITS_X_PER_Y},
    [GAMMA] = {"gamma", .role = ROLE_FACTOR},
    W_TENSOR(ROLE_MATRIX),
    {0},
};

static const BufferSpec buffers[] = {
    COUPLED_BUFFERS,                      /* RESIDUAL holds v */
    [LEVEL] = {LIFETIME_LAYER, AXIS_ONE}, /* |v| / sqrt(m) */
    [NEXT_G_V] = {LIFETIME_PASS, AXIS_M}, /* the gradient that reaches v through the next layer's v */
    {0},
};

/* The clutter in an entry of W v is about as large as an entry of v would be if A had as many rows as its
 * rank. */
static void start(Network *network, const Analysis *analysis) {
    const double deviations_per_lambda = 4;
    double clutter = sqrt((double)network->settings.m / analysis->rank);
    coupled_start_analytic(network, analysis);
    for (int k = 0; k < network->layers; k++)
        network_fill(network, ALPHA, k, deviations_per_lambda * network->settings.lambda * clutter);
}

static float onsager_weight(const Layer *layer, int b) {
    return (float)(layer->in->x.start[b + 1] - layer->in->x.start[b]) / (float)layer->y.columns;
}

static void forward(const Layer *layer) {
    Matrix v = layer_buffer(layer, RESIDUAL), levels = layer_buffer(layer, LEVEL);
    layer_residual(layer, v);
    if (layer->k == 0)
        matrix_clear(layer_buffer(layer, NEXT_G_V));
    for (int b = 0; b < layer->rows; b++) {
        float *row = matrix_row(v, b);
        if (layer->k > 0)
            row_add(matrix_row(layer_buffer_at(layer, RESIDUAL, layer->k - 1), b), onsager_weight(layer, b),
                    v.columns, row);
        *matrix_row(levels, b) = sqrtf(layer->kernels->dot(row, row, v.columns) / (float)v.columns);
    }
    Matrix z = coupled_update(layer);
    for (int b = 0; b < layer->rows; b++) {
        Shrinkage rule = layer_shrinkage(layer, ALPHA);
        rule.level *= *matrix_row(levels, b);
        layer_shrink_row(layer, z, b, rule);
    }
}

static void backward(const Layer *layer) {
    Matrix v = layer_buffer(layer, RESIDUAL), levels = layer_buffer(layer, LEVEL),
           alpha = layer_matrix(layer, ALPHA);
    Matrix g_v = layer_buffer(layer, NEXT_G_V);
    Sparse g_z = layer_shrink_backward(layer, ALPHA, levels);
    Matrix pulled = coupled_update_backward(layer, g_z);
    for (int b = 0; b < layer->rows; b++) {
        float g_level = 0, level = *matrix_row(levels, b);
        for (int e = g_z.start[b]; e < g_z.start[b + 1]; e++)
            g_level += g_z.value[e] * layer->out->slope[e] * alpha.data[alpha.columns > 1 ? g_z.index[e] : 0];
        row_add(matrix_row(pulled, b), layer_scalar(layer, GAMMA), v.columns, matrix_row(g_v, b));
        row_add(matrix_row(v, b), level > 0 ? g_level / (level * (float)v.columns) : 0, v.columns,
                matrix_row(g_v, b));
    }
    coupled_measure_backward(layer, g_v, -1);
    for (int b = 0; b < layer->rows; b++)
        matrix_scale(matrix_slice(g_v, b, 1), onsager_weight(layer, b), matrix_slice(g_v, b, 1));
}

const Method lamp_method = {
    .name = "lamp",
    .summary = "Learned approximate message passing, with soft thresholds.",
    .revision = 1,
    .keys = PROBLEM_KEYS TRAINING_KEYS "layers tied lambda thresholds",
    .tensors = tensors,
    .buffers = buffers,
    .start = start,
    .forward = forward,
    .backward = backward,
};

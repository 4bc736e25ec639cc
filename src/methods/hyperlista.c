/* HyperLISTA (Chen, Liu, Wang and Yin, 2021): x = ss(x + W r + beta (x - x_previous), theta), where three
 * constants set each sample's threshold, momentum and selection from |A^+ r|_1. Nothing is trained.
 * The rows of W are those of A^+ but for their scale, so one product gives both. */
#include "methods/coupled.h"

#include <math.h>

enum { ROW_SCALE, WEIGHTS };
enum { FIRST_NORM = PULLED, MAGNITUDES };

static const TensorSpec tensors[] = {
    [ROW_SCALE] = {"row_scale", ROLE_FIXED, AXIS_ONE, AXIS_N, .shared = true}, /* A^+ = diag(row_scale) W */
    [WEIGHTS] = {"W", ROLE_FIXED, AXIS_N, AXIS_M, .shared = true},
    {0},
};

static const BufferSpec buffers[] = {
    [RESIDUAL] = {LIFETIME_CALL, AXIS_M},
    [UPDATE] = {LIFETIME_CALL, AXIS_N},
    [FIRST_NORM] = {LIFETIME_PASS, AXIS_ONE},
    [MAGNITUDES] = {LIFETIME_CALL, AXIS_N},
    {0},
};

static void start(Network *network, const Analysis *analysis) {
    float *scale = network_matrix(network, ROW_SCALE, 0).data;
    matrix_scale(analysis->analytic, 1, network_matrix(network, WEIGHTS, 0));
    for (int j = 0; j < network->settings.n; j++) {
        double leverage = 0; /* (A^+ A)_jj */
        for (int i = 0; i < analysis->rank; i++) {
            double s = analysis->singular[i], entry = matrix_row(analysis->right, j)[i] * s;
            leverage += entry * entry / (s * s + analysis->ridge);
        }
        scale[j] = (float)leverage;
    }
}

static void add_row(Sparse x, int b, float factor, float *row) {
    for (int e = x.start[b]; e < x.start[b + 1]; e++)
        row[x.index[e]] += factor * x.value[e];
}

static void forward(const Layer *layer) {
    const Settings *settings = &layer->network->settings;
    Matrix r = layer_buffer(layer, RESIDUAL), v = layer_buffer(layer, UPDATE);
    float *size = layer_buffer(layer, MAGNITUDES).data;
    Sparse x = layer->in->x;
    layer_residual(layer, r);
    layer->kernels->dense_product(r, layer_matrix(layer, WEIGHTS), 1, v);
    for (int b = 0; b < layer->rows; b++) {
        float *row = matrix_row(v, b), *first_norm = matrix_row(layer_buffer(layer, FIRST_NORM), b);
        for (int j = 0; j < v.columns; j++)
            size[j] = fabsf(row[j]);
        float norm = layer->kernels->dot(size, layer_matrix(layer, ROW_SCALE).data, v.columns);
        if (layer->k == 0)
            *first_norm = norm;
        float beta = settings->c2 * (x.start[b + 1] - x.start[b]);
        double share = fmin(fmax(settings->c3 * log((double)*first_norm / norm), 0), 1);
        add_row(x, b, 1 + beta, row);
        add_row(layer->previous->x, b, -beta, row);
        layer_shrink_row(layer, v, b,
                         (Shrinkage){.level = settings->c1 * norm, .spared = (int)lrint(share * v.columns)});
    }
}

const Method hyperlista_method = {
    .name = "hyperlista",
    .summary = "ALISTA with momentum, tuned by the constants c1, c2 and c3 in place of training.",
    .revision = 1,
    .keys = PROBLEM_KEYS "layers c1 c2 c3",
    .tensors = tensors,
    .buffers = buffers,
    .start = start,
    .forward = forward,
};

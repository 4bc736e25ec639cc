/* A coupled network with W_k = diag(c_k) A^T (A A^T + ridge_k I)^-1, where c_k makes diag(W_k A) = 1.
 *
 * A small ridge gives the analytic weights, which find the support quickly; a large one gives A^T, which
 * amplifies no noise. Learning it layer by layer gets both. With A = U S V^T and B = V S, the layer is
 *     v = x + gamma c (B (d r)),   r = U^T y - B^T x,   d = 1 / (S^2 + ridge),   1 / c = B^2 d,
 * with products of vectors taken entry by entry. It costs what a coupled layer does, and has no matrix to
 * train. */
#include "methods/sketch.h"

#include "methods/coupled.h"

#include <math.h>

enum {
    RIDGE = GAMMA + 1,
    LEFT,
    BASIS,
    BASIS_SQUARED,
    EIGENVALUES,
    FILTER,
    FILTER_SQUARED,
    SCALE,
    SCALE_SLOPE
};
enum { ROTATED_Y = COUPLED_BUFFER_COUNT, DENSE_X };

#define SKETCH_TENSORS(step_is_tieable)                                                           \
    THETA_TENSOR, [GAMMA] = {"gamma", ROLE_SCALAR, .tieable = (step_is_tieable)},                 \
                  [RIDGE] = {"ridge", ROLE_SCALAR, .tieable = true},                              \
                  [LEFT] = {"U^T", ROLE_FIXED, AXIS_RANK, AXIS_M, .shared = true},                \
                  [BASIS] = {"B", ROLE_FIXED, AXIS_N, AXIS_RANK, .shared = true},                 \
                  [BASIS_SQUARED] = {"B^2", ROLE_FIXED, AXIS_N, AXIS_RANK, .shared = true},       \
                  [EIGENVALUES] = {"S^2", ROLE_FIXED, AXIS_ONE, AXIS_RANK, .shared = true},       \
                  [FILTER] = {"d", ROLE_DERIVED, AXIS_ONE, AXIS_RANK, .tieable = true},           \
                  [FILTER_SQUARED] = {"d^2", ROLE_DERIVED, AXIS_ONE, AXIS_RANK, .tieable = true}, \
                  [SCALE] = {"c", ROLE_DERIVED, AXIS_ONE, AXIS_N, .tieable = true},               \
                  [SCALE_SLOPE] = {"d ln c / d ridge", ROLE_DERIVED, AXIS_ONE, AXIS_N, .tieable = true}

static const TensorSpec coupled_tensors[] = {SKETCH_TENSORS(false), {0}};
static const TensorSpec free_tensors[] = {SKETCH_TENSORS(true), {0}};

static const BufferSpec buffers[] = {
    [RESIDUAL] = {LIFETIME_LAYER, AXIS_RANK}, /* d r */
    [UPDATE] = {LIFETIME_CALL, AXIS_N},
    [PULLED] = {LIFETIME_CALL, AXIS_RANK},
    [ROTATED_Y] = {LIFETIME_PASS, AXIS_RANK},
    [DENSE_X] = {LIFETIME_CALL, AXIS_N},
    {0},
};

/* W1 can undo a gain in the measurements. A coupled layer cannot: it compares y with A x as they are. */
static float input_gain(const Network *sketch, const Analysis *analysis) {
    return sketch->method == &free_sketch ? (float)(1 / analysis->gain) : 1;
}

static void start(Network *network, const Analysis *analysis) {
    Matrix basis = network_matrix(network, BASIS, 0), squared = network_matrix(network, BASIS_SQUARED, 0);
    matrix_scale(analysis->left, input_gain(network, analysis), network_matrix(network, LEFT, 0));
    matrix_scale_columns(analysis->right, analysis->singular, 1, basis);
    for (size_t i = 0; i < matrix_floats(basis); i++)
        squared.data[i] = basis.data[i] * basis.data[i];
    for (int i = 0; i < network->rank; i++)
        network_matrix(network, EIGENVALUES, 0).data[i] = analysis->singular[i] * analysis->singular[i];
    /* Near the analytic weights, but not so near that the ridge has no gradient. */
    double ridge = analysis->ridge + 0.1 * network_matrix(network, EIGENVALUES, 0).data[network->rank - 1];
    for (int k = 0; k < network->layers; k++) {
        network_fill(network, THETA, k, falling_threshold(network, analysis, k));
        network_fill(network, GAMMA, k, 1);
        network_fill(network, RIDGE, k, ridge);
    }
}

/* A tensor of one row a layer, as a matrix. */
static Matrix by_layer(const Network *network, int tensor, int first) {
    Matrix rows = network_matrix(network, tensor, first);
    rows.rows = MIN(network->tensors[tensor].layers - first, TILE_ROWS);
    return rows;
}

static void prepare(Network *network) {
    const float *eigenvalues = network_matrix(network, EIGENVALUES, 0).data;
    Matrix squared = network_matrix(network, BASIS_SQUARED, 0);
    for (int first = 0; first < network->tensors[RIDGE].layers; first += TILE_ROWS) {
        Matrix d = by_layer(network, FILTER, first), d2 = by_layer(network, FILTER_SQUARED, first);
        Matrix c = by_layer(network, SCALE, first), slope = by_layer(network, SCALE_SLOPE, first);
        for (int k = 0; k < d.rows; k++) {
            float ridge = network_scalar(network, RIDGE, first + k);
            for (int i = 0; i < d.columns; i++) {
                matrix_row(d, k)[i] = 1 / (eigenvalues[i] + ridge);
                matrix_row(d2, k)[i] = matrix_row(d, k)[i] * matrix_row(d, k)[i];
            }
        }
        network->kernels->dense_product(d, squared, 1, c);
        network->kernels->dense_product(d2, squared, 1, slope);
        for (size_t j = 0; j < matrix_floats(c); j++) {
            c.data[j] = c.data[j] > 0 ? 1 / c.data[j] : 0; /* a zero column of A stays out */
            slope.data[j] *= c.data[j];
        }
    }
}

static void forward(const Layer *layer) {
    Matrix y = layer_buffer(layer, ROTATED_Y), r = layer_buffer(layer, RESIDUAL),
           v = layer_buffer(layer, UPDATE);
    if (layer->k == 0)
        layer->kernels->dense_product(layer->y, layer_matrix(layer, LEFT), 1, y);
    layer_multiply(layer, layer->in->x, layer_matrix(layer, BASIS), -1, y, r);
    matrix_scale_columns(r, layer_matrix(layer, FILTER).data, 1, r);
    layer->kernels->dense_product(r, layer_matrix(layer, BASIS), 1, v);
    matrix_scale_columns(v, layer_matrix(layer, SCALE).data, layer_scalar(layer, GAMMA), v);
    sparse_scatter(layer->in->x, 1, v);
    layer_shrink(layer, v, THETA);
}

/* The ridge acts through c: returns the sum of g_v (v - x) d ln c / d ridge, and multiplies g_v by c.
 * Where x_(k+1) is not zero, v = x_(k+1) - theta slope. */
static float scale_backward(const Layer *layer, Sparse g_v) {
    const float *c = layer_matrix(layer, SCALE).data, *c_slope = layer_matrix(layer, SCALE_SLOPE).data;
    Matrix x = layer_buffer(layer, DENSE_X);
    float theta = layer_scalar(layer, THETA), sum = 0;
    sparse_expand(layer->in->x, x);
    for (int b = 0; b < g_v.rows; b++)
        for (int e = g_v.start[b]; e < g_v.start[b + 1]; e++) {
            int j = g_v.index[e];
            float v = layer->out->x.value[e] - theta * layer->out->slope[e];
            sum += g_v.value[e] * (v - matrix_row(x, b)[j]) * c_slope[j];
            g_v.value[e] *= c[j];
        }
    return sum;
}

static void backward(const Layer *layer) {
    Matrix r = layer_buffer(layer, RESIDUAL), pulled = layer_buffer(layer, PULLED);
    float gamma = layer_scalar(layer, GAMMA), *g_ridge = layer_scalar_gradient(layer, RIDGE);
    Sparse g_v = layer_shrink_backward(layer, THETA, NO_MATRIX);
    layer_skip_backward(layer, g_v);
    *g_ridge += scale_backward(layer, g_v);
    layer_multiply(layer, g_v, layer_matrix(layer, BASIS), 1, NO_MATRIX, pulled);
    *layer_scalar_gradient(layer, GAMMA) += layer_inner(layer, pulled, r);
    matrix_scale_columns(pulled, layer_matrix(layer, FILTER).data, gamma, pulled); /* g_r */
    *g_ridge -= layer_inner(layer, pulled, r);
    layer_multiply_sampled(layer, pulled, layer_matrix(layer, BASIS), -1, activation_gradient(layer->in));
}

#define SKETCH \
    .buffers = buffers, .start = start, .prepare = prepare, .forward = forward, .backward = backward

const Method coupled_sketch = {.name = "coupled sketch", .tensors = coupled_tensors, SKETCH};
const Method free_sketch = {.name = "free sketch", .tensors = free_tensors, SKETCH};

float sketch_weights(const Network *sketch, const Analysis *analysis, int k, Matrix weights) {
    enum { CHUNK = 256 };
    const float *c = network_matrix(sketch, SCALE, k).data, *d = network_matrix(sketch, FILTER, k).data;
    Matrix basis = network_matrix(sketch, BASIS, 0);
    float rows[TILE_ROWS][CHUNK];
    for (int first = 0; first < weights.rows; first += TILE_ROWS)
        for (int column = 0; column < basis.columns; column += CHUNK) {
            Matrix part = {rows[0], MIN(TILE_ROWS, weights.rows - first), MIN(CHUNK, basis.columns - column),
                           CHUNK};
            for (int j = 0; j < part.rows; j++)
                for (int i = 0; i < part.columns; i++)
                    rows[j][i] = c[first + j] * matrix_row(basis, first + j)[column + i] * d[column + i];
            matrix_multiply(part, false, matrix_slice(analysis->left, column, part.columns), false, 1,
                            column > 0, matrix_slice(weights, first, part.rows));
        }
    return network_scalar(sketch, GAMMA, k);
}

float sketch_threshold(const Network *sketch, int k) {
    return network_scalar(sketch, THETA, k);
}

void sketch_adopt_coupled(Network *network, const Network *sketch, const Analysis *analysis) {
    for (int k = 0; k < network->layers; k++) {
        if (k < network->tensors[W].layers)
            sketch_weights(sketch, analysis, k, network_matrix(network, W, k));
        network_fill(network, GAMMA, k, network_scalar(sketch, GAMMA, k));
        network_fill(network, THETA, k, sketch_threshold(sketch, k));
    }
}

/* The LISTA networks are two choices: whether W2 is coupled to W1 (coupled.c) or free (here), and whether
 * the largest entries are spared the shrinkage, which follows from having a p^k schedule. */
#include "base/random.h"
#include "methods/coupled.h"
#include "methods/sketch.h"

#include <lapacke.h>
#include <math.h>

enum { W1 = THETA + 1, W2 };
enum { V };

static const TensorSpec coupled_tensors[] = {
    THETA_TENSOR, [GAMMA] = {"gamma", .role = ROLE_FACTOR}, W_TENSOR(ROLE_MATRIX), {0}};
static const TensorSpec tilista_tensors[] = {
    THETA_TENSOR, [GAMMA] = {"gamma", .role = ROLE_SCALAR}, W_TENSOR(ROLE_MATRIX), {0}};

/* W2 is held transposed, so that each non-zero of x selects a row. */
static const TensorSpec free_tensors[] = {
    THETA_TENSOR,
    [W1] = {"W1", ROLE_MATRIX, AXIS_N, AXIS_M, UNITS_X_PER_Y, .tieable = true},
    [W2] = {"W2", ROLE_MATRIX, AXIS_N, AXIS_N, UNITS_X_PER_X, .tieable = true, .transposed = true},
    {0},
};
static const BufferSpec free_buffers[] = {[V] = {LIFETIME_CALL, AXIS_N}, {0}};

/* x = shrink(W1 y + W2 x, theta) */
static void free_forward(const Layer *layer) {
    Matrix v = layer_buffer(layer, V);
    layer->kernels->dense_product(layer->y, layer_matrix(layer, W1), 1, v);
    if (layer->k > 0)
        layer_multiply(layer, layer->in->x, layer_matrix(layer, W2), 1, v, v);
    layer_shrink(layer, v, THETA);
}

static void free_backward(const Layer *layer) {
    Sparse g_v = layer_shrink_backward(layer, THETA, NO_MATRIX);
    Matrix dense_g_v = layer_buffer(layer, V);
    sparse_expand(g_v, dense_g_v);
    layer_multiply_backward(layer, W2, dense_g_v);
    layer_add_outer(layer, W1, g_v, layer->y, 1);
}

/* to = keep to + factor (I - W1 A)^T */
static void add_coupling(const Network *network, int k, float keep, float factor, Matrix to) {
    matrix_multiply(network->sensing->columns, false, network_matrix(network, W1, k), true, -factor, keep,
                    to);
    for (int j = 0; j < to.rows; j++)
        matrix_row(to, j)[j] += factor;
}

/* Makes layer k the coupled layer with the step and the matrix that W1 holds. */
static void couple(Network *network, int k, float step, float gain) {
    Matrix w1 = network_matrix(network, W1, k);
    matrix_scale(w1, step, w1);
    add_coupling(network, k, 0, 1, network_matrix(network, W2, k));
    matrix_scale(w1, 1 / gain, w1);
}

/* The noise that takes layer k's W2 off the coupling. */
static void add_coupling_noise(const Network *network, int k, Matrix to) {
    enum { CHUNK = 256 };
    const Settings *settings = &network->settings;
    float noise[CHUNK], deviation = settings->coupling_noise / sqrt(to.rows);
    for (int i = 0; deviation > 0 && i < to.rows; i++)
        for (int first = 0; first < to.columns; first += CHUNK) {
            int count = MIN(CHUNK, to.columns - first);
            random_normal((Draw){settings->seed, PURPOSE_START, (uint64_t)k * to.rows + i, first}, count,
                          noise);
            for (int j = 0; j < count; j++)
                matrix_row(to, i)[first + j] += deviation * noise[j];
        }
}

static void free_start(Network *network, const Analysis *analysis) {
    const Settings *settings = &network->settings;
    matrix_scale(network->sensing->columns, 1, network_matrix(network, W1, 0));
    couple(network, 0, 1 / analysis_lipschitz(analysis), analysis->gain);
    for (int k = network->layers - 1; k >= 0; k--) {
        network_fill(network, THETA, k, settings->lambda / analysis_lipschitz(analysis));
        if (k >= network->tensors[W1].layers)
            continue;
        matrix_scale(network_matrix(network, W1, 0), 1, network_matrix(network, W1, k));
        matrix_scale(network_matrix(network, W2, 0), 1, network_matrix(network, W2, k));
        add_coupling_noise(network, k, network_matrix(network, W2, k));
    }
}

static void free_adopt(Network *network, const Network *sketch, const Analysis *analysis) {
    for (int k = 0; k < network->layers; k++) {
        if (k < network->tensors[W1].layers)
            couple(network, k, sketch_weights(sketch, analysis, k, network_matrix(network, W1, k)),
                   analysis->gain);
        network_fill(network, THETA, k, sketch_threshold(sketch, k));
    }
}

/* Destroys the matrix. `room` holds twice its rows. */
static double spectral_norm(Matrix matrix, float *room) {
    int failed = LAPACKE_sgesvd(LAPACK_COL_MAJOR, 'N', 'N', matrix.columns, matrix.rows, matrix.data,
                                matrix.stride, room, NULL, 1, NULL, 1, room + matrix.rows);
    return failed ? NAN : room[0];
}

/* The spectral norm of W2 - (I - W1 A), at the start and now. The first layer's W2 multiplies zero. */
static void free_describe(const Network *network, Record *record) {
    if (isnan(network->settings.coupling_noise))
        return;
    double *before = record_array(record, "coupling_gap_start", FIELD_FLOAT64, VECTOR(network->layers));
    double *after = record_array(record, "coupling_gap", FIELD_FLOAT64, VECTOR(network->layers));
    Matrix gap = matrix_new(&record->arena, network->settings.n, network->settings.n);
    float *room = ARENA_NEW(&record->arena, float, 2 * gap.rows);
    if (record->arena.failed)
        return;
    before[0] = after[0] = NAN;
    for (int k = 1; k < network->layers; k++) {
        matrix_clear(gap);
        add_coupling_noise(network, k % network->tensors[W2].layers, gap);
        before[k] = spectral_norm(gap, room);
        matrix_scale(network_matrix(network, W2, k), 1, gap);
        add_coupling(network, k, 1, -1, gap);
        after[k] = spectral_norm(gap, room);
    }
}

#define LISTA_KEYS PROBLEM_KEYS TRAINING_KEYS "layers lambda thresholds "
#define COUPLED_LAYERS                                                                    \
    .buffers = coupled_buffers, .forward = coupled_forward, .backward = coupled_backward, \
    .sketch = &coupled_sketch, .adopt = sketch_adopt_coupled
#define FREE_LAYERS                                                                                 \
    .tensors = free_tensors, .buffers = free_buffers, .start = free_start, .forward = free_forward, \
    .backward = free_backward, .describe = free_describe, .sketch = &free_sketch, .adopt = free_adopt

const Method lista_method = {
    .name = "lista",
    .summary = "Learned ISTA: x = soft(W1 y + W2 x, theta).",
    .revision = 1,
    .keys = LISTA_KEYS "tied coupling_noise",
    FREE_LAYERS,
};

const Method lista_ss_method = {
    .name = "lista-ss",
    .summary = "LISTA with support selection.",
    .revision = 1,
    .keys = LISTA_KEYS SELECTION_KEYS "tied coupling_noise",
    .gentle_up_to_db = 25,
    FREE_LAYERS,
};

const Method lista_cp_method = {
    .name = "lista-cp",
    .summary = "LISTA with coupled weights: x = soft(x + gamma W (y - A x), theta).",
    .revision = 1,
    .keys = LISTA_KEYS "tied",
    .tensors = coupled_tensors,
    .start = coupled_start_ista,
    COUPLED_LAYERS,
};

const Method lista_cpss_method = {
    .name = "lista-cpss",
    .summary = "LISTA with coupled weights and support selection.",
    .revision = 1,
    .keys = LISTA_KEYS SELECTION_KEYS "tied",
    .gentle_up_to_db = 25,
    .tensors = coupled_tensors,
    .start = coupled_start_ista,
    COUPLED_LAYERS,
};

const Method tilista_method = {
    .name = "tilista",
    .summary = "ALISTA with its one matrix learned too.",
    .revision = 1,
    .keys = LISTA_KEYS SELECTION_KEYS,
    .gentle_up_to_db = INFINITY,
    .tensors = tilista_tensors,
    .start = coupled_start_analytic,
    COUPLED_LAYERS,
};

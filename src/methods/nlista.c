/* Nonlinear LISTA (Song et al., 2020), for y = f(A x) + noise:
 *     g = f'(A x) (y - f(A x)),   x = soft(x + beta W g / max(|g|, 1), theta). */
#include "methods/coupled.h"
#include "network/link.h"

enum { BETA = GAMMA };
enum { G_SLOPE = COUPLED_BUFFER_COUNT, G_NORM };

static const TensorSpec tensors[] = {
    [THETA] = {"theta", .role = ROLE_THRESHOLD},
    [BETA] = {"beta", .role = ROLE_SCALAR},
    [W] = {"W", ROLE_MATRIX, AXIS_N, AXIS_M, .tieable = true},
    {0},
};

static const BufferSpec buffers[] = {
    COUPLED_BUFFERS,                      /* RESIDUAL holds g / max(|g|, 1) */
    [G_SLOPE] = {LIFETIME_LAYER, AXIS_M}, /* d g / d (A x) */
    [G_NORM] = {LIFETIME_LAYER, AXIS_ONE},
    {0},
};

/* While |g| > 1 a step has the length beta whatever the error, so beta falls with the thresholds. Every
 * fourth step is a long one: training finds such a rhythm by itself, but slowly. */
static void start(Network *network, const Analysis *analysis) {
    const double first_share = 0.6, fall = 0.7, long_step = 6;
    Link link = link_of(&network->settings, network->sensing);
    double first_error = sqrt(analysis->energy * network->settings.n);
    coupled_start_analytic(network, analysis);
    for (int k = 0; k < network->layers; k++) {
        double share = first_share * pow(fall, k) * (k % 4 == 2 ? long_step : 1);
        network_fill(network, THETA, k, falling_threshold(network, analysis, 0) * share);
        network_fill(network, BETA, k, fmax(first_error * share, 1 / (link.slope * link.slope)));
    }
}

/* Turns u = A x into g. */
WIDE_LOOPS static void descent_direction(Link link, const float *y, int m, float *restrict u,
                                         float *restrict slope) {
    for (int i = 0; i < m; i++) {
        float derivative = link_derivative(link, u[i]), misfit = y[i] - link_value(link, u[i]);
        slope[i] = link_curvature(link, u[i]) * misfit - derivative * derivative;
        u[i] = derivative * misfit;
    }
}

static void forward(const Layer *layer) {
    Link link = link_of(&layer->network->settings, layer->network->sensing);
    Matrix g = layer_buffer(layer, RESIDUAL);
    layer_multiply(layer, layer->in->x, layer->network->sensing->columns, 1, NO_MATRIX, g);
    for (int b = 0; b < layer->rows; b++) {
        Matrix row = matrix_slice(g, b, 1);
        descent_direction(link, matrix_row(layer->y, b), g.columns, row.data,
                          matrix_row(layer_buffer(layer, G_SLOPE), b));
        float norm = sqrtf(layer_inner(layer, row, row));
        *matrix_row(layer_buffer(layer, G_NORM), b) = norm;
        matrix_scale(row, 1 / fmaxf(norm, 1), row);
    }
    layer_shrink(layer, coupled_update(layer), THETA);
}

static void backward(const Layer *layer) {
    Matrix pulled = coupled_update_backward(layer, layer_shrink_backward(layer, THETA, NO_MATRIX));
    for (int b = 0; b < layer->rows; b++) {
        Matrix row = matrix_slice(pulled, b, 1),
               direction = matrix_slice(layer_buffer(layer, RESIDUAL), b, 1);
        float norm = *matrix_row(layer_buffer(layer, G_NORM), b);
        if (norm > 1) /* scaling to unit length loses the part along g */
            row_add(direction.data, -layer_inner(layer, row, direction), row.columns, row.data);
        matrix_scale_columns(row, matrix_row(layer_buffer(layer, G_SLOPE), b), 1 / fmaxf(norm, 1), row);
    }
    coupled_measure_backward(layer, pulled, layer_scalar(layer, BETA));
}

const Method nlista_method = {
    .name = "nlista",
    .summary = "LISTA for nonlinear measurements, which knows f.",
    .revision = 1,
    .keys = PROBLEM_KEYS TRAINING_KEYS "layers tied lambda thresholds",
    .fast_defaults = "steps=6000 learning_rate=0.12",
    .tensors = tensors,
    .buffers = buffers,
    .start = start,
    .forward = forward,
    .backward = backward,
};

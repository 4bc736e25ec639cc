/* The classical solvers of min |y - A x|^2 / 2 + lambda |x|_1, as networks that learn nothing. */
#include "methods/coupled.h"

#include <math.h>

enum { LAST_X = COUPLED_BUFFER_COUNT, LAST_RESIDUAL };

static const TensorSpec tensors[] = {
    THETA_TENSOR, [GAMMA] = {"gamma", .role = ROLE_FIXED}, W_TENSOR(ROLE_FIXED), {0}};
static const BufferSpec accelerated_buffers[] = {
    COUPLED_BUFFERS, [LAST_X] = {LIFETIME_PASS, AXIS_N}, [LAST_RESIDUAL] = {LIFETIME_PASS, AXIS_M}, {0}};

/* Beck and Teboulle's weight (t_k - 1) / t_(k+1) for step k, counted from 0. */
static float momentum(int k) {
    double t = 1, weight = 0;
    for (int i = 0; i < k; i++) {
        double next = (1 + sqrt(1 + 4 * t * t)) / 2;
        weight = (t - 1) / next;
        t = next;
    }
    return (float)weight;
}

/* An ISTA step from x + beta (x - LAST_X). The residual there is the same blend of two residuals. */
static void accelerated_step(const Layer *layer, float beta) {
    Matrix r = layer_buffer(layer, RESIDUAL), last_r = layer_buffer(layer, LAST_RESIDUAL);
    Matrix last_x = layer_buffer(layer, LAST_X);
    layer_residual(layer, r);
    for (size_t i = 0; i < matrix_floats(r); i++) {
        float now = r.data[i];
        r.data[i] += beta > 0 ? beta * (now - last_r.data[i]) : 0;
        last_r.data[i] = now;
    }
    Matrix v = coupled_update(layer);
    sparse_scatter(layer->in->x, beta, v);
    for (size_t i = 0; beta > 0 && i < matrix_floats(v); i++)
        v.data[i] -= beta * last_x.data[i];
    sparse_expand(layer->in->x, last_x);
    layer_shrink(layer, v, THETA);
}

static void fista_forward(const Layer *layer) {
    accelerated_step(layer, momentum(layer->k));
}

/* FISTA with restarts, until a plain ISTA step no longer moves the tile. */
static void lasso_forward(const Layer *layer) {
    enum { RESTART_EVERY = 60, MOST_RESTARTS = 500 };
    const float tolerance = 1e-6F;
    Matrix change = layer_buffer(layer, UPDATE);
    Layer in_place = *layer;
    accelerated_step(layer, 0);
    in_place.in = layer->out;
    for (int restart = 0; restart < MOST_RESTARTS; restart++) {
        for (int k = 1; k <= RESTART_EVERY; k++)
            accelerated_step(&in_place, momentum(k % RESTART_EVERY));
        Matrix last_x = layer_buffer(layer, LAST_X);
        matrix_scale(last_x, 1, change);
        sparse_scatter(layer->out->x, -1, change);
        if (!(layer_inner(layer, change, change) >
              tolerance * tolerance * layer_inner(layer, last_x, last_x)))
            return;
    }
}

const Method ista_method = {
    .name = "ista",
    .summary = "Iterative soft thresholding, with a fixed or a falling lambda.",
    .revision = 1,
    .keys = PROBLEM_KEYS "layers lambda lambda_decay",
    .tensors = tensors,
    .buffers = coupled_buffers,
    .start = coupled_start_ista,
    .forward = coupled_forward,
};

const Method fista_method = {
    .name = "fista",
    .summary = "ISTA with Beck and Teboulle's momentum.",
    .revision = 1,
    .keys = PROBLEM_KEYS "layers lambda lambda_decay",
    .tensors = tensors,
    .buffers = accelerated_buffers,
    .start = coupled_start_ista,
    .forward = fista_forward,
};

const Method lasso_method = {
    .name = "lasso",
    .summary = "The solution that ISTA and FISTA converge to.",
    .revision = 1,
    .keys = PROBLEM_KEYS "lambda",
    .tensors = tensors,
    .buffers = accelerated_buffers,
    .start = coupled_start_ista,
    .forward = lasso_forward,
};

#include "network/layer.h"

#include <string.h>

/* Sparse products run at about half the dense rate. */
static const double DENSE_ENOUGH = 0.55;

static bool is_dense(Sparse sparse) {
    return sparse.rows >= TILE_ROWS / 4 && sparse_count(sparse) > DENSE_ENOUGH * sparse.rows * sparse.columns;
}

Matrix layer_buffer_at(const Layer *layer, int buffer, int k) {
    const Pass *pass = layer->pass;
    Lifetime lifetime = layer->network->method->buffers[buffer].lifetime;
    size_t copy = lifetime == LIFETIME_CALL ? 0 : layer->tile;
    if (lifetime == LIFETIME_LAYER)
        copy = copy * pass->slots + k % pass->slots;
    Matrix view = pass->buffers[buffer];
    view.data += copy * matrix_floats(view);
    view.rows = layer->rows;
    return view;
}

/* A dense copy, good until the next. */
static Matrix layer_spread(const Layer *layer, Sparse sparse) {
    Matrix spread = matrix_slice(layer->pass->spread, 0, sparse.rows);
    sparse_expand(sparse, spread);
    return spread;
}

float layer_inner(const Layer *layer, Matrix a, Matrix b) {
    return layer->kernels->dot(a.data, b.data, (int)matrix_floats(a));
}

void layer_multiply(const Layer *layer, Sparse in, Matrix weights, float factor, Matrix base, Matrix out) {
    if (!is_dense(in)) {
        layer->kernels->sparse_product(in, weights, factor, base, out);
        return;
    }
    if (base.data && base.data != out.data)
        memcpy(out.data, base.data, sizeof(float) * matrix_floats(out));
    matrix_multiply(layer_spread(layer, in), false, weights, false, factor, base.data ? 1 : 0, out);
}

void layer_multiply_sampled(const Layer *layer, Matrix in, Matrix weights, float factor, Sparse out) {
    if (is_dense(out)) {
        layer->kernels->dense_product(in, weights, factor, layer->pass->spread);
        sparse_gather(layer->pass->spread, out);
    } else if (sparse_count(out) > 0) {
        layer->kernels->sampled_product(in, weights, factor, out);
    }
}

void layer_add_outer(const Layer *layer, int tensor, Sparse left, Matrix right, float factor) {
    Matrix gradient = layer->gradients->matrices[tensor];
    if (!gradient.data || sparse_count(left) == 0)
        return;
    if (is_dense(left)) {
        matrix_multiply(layer_spread(layer, left), true, right, false, factor, 1, gradient);
    } else {
        Sparse transposed = sparse_transpose(left, layer->pass->transposed);
        layer->kernels->sparse_product(transposed, right, factor, gradient, gradient);
    }
}

void layer_multiply_backward(const Layer *layer, int tensor, Matrix g_v) {
    Sparse x = layer->in->x, g_x = activation_gradient(layer->in);
    Matrix weights = layer_matrix(layer, tensor), gradient = layer->gradients->matrices[tensor];
    if (gradient.data && x.rows >= TILE_ROWS / 4 && sparse_count(x) > 0 && !is_dense(x)) {
        layer->kernels->product_backward(sparse_transpose(x, layer->pass->transposed), g_v, weights, gradient,
                                         g_x);
    } else {
        layer_multiply_sampled(layer, g_v, weights, 1, g_x);
        layer_add_outer(layer, tensor, x, g_v, 1);
    }
}

void layer_residual(const Layer *layer, Matrix r) {
    layer_multiply(layer, layer->in->x, layer->network->sensing->columns, -1, layer->y, r);
}

void layer_skip_backward(const Layer *layer, Sparse g_v) {
    sparse_gather(layer_spread(layer, g_v), activation_gradient(layer->in));
}

Shrinkage layer_shrinkage(const Layer *layer, int thresholds) {
    Matrix theta = layer_matrix(layer, thresholds);
    int spared = layer->network->spared[layer->k];
    return (Shrinkage){.level = theta.columns > 1 ? 1 : *theta.data,
                       .profile = theta.columns > 1 ? theta.data : NULL,
                       .spared = spared,
                       .unit = spared ? layer->network->sensing->unit : NULL};
}

void layer_shrink_row(const Layer *layer, Matrix v, int b, Shrinkage rule) {
    Sparse x = layer->out->x;
    int first = x.start[b];
    Survivors room = {x.index + first, x.value + first, layer->out->slope + first};
    x.start[b + 1] = first + layer->kernels->shrink(matrix_row(v, b), v.columns, rule, room);
}

void layer_shrink(const Layer *layer, Matrix v, int thresholds) {
    Shrinkage rule = layer_shrinkage(layer, thresholds);
    for (int b = 0; b < layer->rows; b++)
        layer_shrink_row(layer, v, b, rule);
}

Sparse layer_shrink_backward(const Layer *layer, int thresholds, Matrix levels) {
    Sparse g_v = activation_gradient(layer->out);
    const float *slope = layer->out->slope;
    float *g_theta = layer_scalar_gradient(layer, thresholds);
    bool per_coordinate = layer_matrix(layer, thresholds).columns > 1;
    for (int b = 0; b < layer->rows; b++) {
        float level = levels.data ? *matrix_row(levels, b) : 1;
        int first = g_v.start[b], end = g_v.start[b + 1];
        if (per_coordinate)
            for (int e = first; e < end; e++)
                g_theta[g_v.index[e]] += level * slope[e] * g_v.value[e];
        else
            *g_theta += level * layer->kernels->dot(slope + first, g_v.value + first, end - first);
    }
    return g_v;
}

void layer_emit(const Layer *layer, Matrix x) {
    for (int b = 0; b < layer->rows; b++)
        layer_shrink_row(layer, x, b, (Shrinkage){0});
}

#include "network/pass.h"

#include "network/layer.h"

#include <string.h>

enum { INFERENCE_SLOTS = 3 }; /* momentum looks two estimates back */

static Pass pass_layout(const Network *network, int samples, bool training) {
    return (Pass){.network = network,
                  .tiles = round_up(samples, TILE_ROWS) / TILE_ROWS,
                  .slots = training ? network->layers + 1 : INFERENCE_SLOTS};
}

static size_t buffer_copies(const Pass *pass, Lifetime lifetime) {
    return lifetime == LIFETIME_CALL ? 1
                                     : (size_t)pass->tiles * (lifetime == LIFETIME_LAYER ? pass->slots : 1);
}

void pass_open(Pass *pass, Arena *arena, const Network *network, int samples, bool training) {
    const Method *method = network->method;
    int n = network->settings.n;
    *pass = pass_layout(network, samples, training);
    pass->spread = matrix_new(arena, TILE_ROWS, n);
    pass->transposed = sparse_new(arena, n, TILE_ROWS);
    for (int i = 0; method->buffers && method->buffers[i].lifetime; i++) {
        int columns = network_axis(network, method->buffers[i].columns), stride = matrix_stride(columns);
        size_t rows = buffer_copies(pass, method->buffers[i].lifetime) * TILE_ROWS;
        pass->buffers[i] = (Matrix){ARENA_NEW(arena, float, rows *stride), TILE_ROWS, columns, stride};
    }
    size_t activations = buffer_copies(pass, LIFETIME_LAYER), capacity = sparse_capacity(TILE_ROWS, n);
    pass->activations = ARENA_NEW(arena, Activation, activations);
    pass->states = ARENA_NEW(arena, void *, pass->tiles);
    for (size_t i = 0; i < activations && !arena->failed; i++)
        pass->activations[i] =
            (Activation){sparse_new(arena, TILE_ROWS, n), ARENA_NEW(arena, float, capacity),
                         training ? ARENA_NEW(arena, float, capacity) : NULL};
    for (int tile = 0; tile < pass->tiles && method->new_state && !arena->failed; tile++)
        pass->states[tile] = method->new_state(network, arena);
}

double pass_bytes(const Network *network, int samples, bool training) {
    Pass pass = pass_layout(network, samples, training);
    double row = 4.0 * network->settings.n * (double)(buffer_copies(&pass, LIFETIME_LAYER) + 1);
    for (const BufferSpec *spec = network->method->buffers; spec && spec->lifetime; spec++)
        row += (double)buffer_copies(&pass, spec->lifetime) *
               matrix_stride(network_axis(network, spec->columns));
    return sizeof(float) * TILE_ROWS * row;
}

static int tiles_in_use(const Pass *pass) {
    return round_up(pass->samples.y.rows, TILE_ROWS) / TILE_ROWS;
}

static Activation *activation(const Pass *pass, int tile, int k) {
    return &pass->activations[(size_t)tile * pass->slots + k % pass->slots];
}

static Samples tile_samples(const Pass *pass, int tile) {
    return samples_slice(pass->samples, tile * TILE_ROWS,
                         MIN(TILE_ROWS, pass->samples.y.rows - tile * TILE_ROWS));
}

static Layer layer_at(const Pass *pass, int tile, int k, const Gradients *gradients) {
    Samples samples = tile_samples(pass, tile);
    return (Layer){.network = pass->network,
                   .kernels = pass->network->kernels,
                   .pass = pass,
                   .tile = tile,
                   .k = k,
                   .rows = samples.y.rows,
                   .y = samples.y,
                   .truth = samples.x,
                   .previous = activation(pass, tile, MAX(k - 1, 0)),
                   .in = activation(pass, tile, k),
                   .out = activation(pass, tile, k + 1),
                   .state = pass->states[tile],
                   .gradients = gradients};
}

void pass_begin(Pass *pass, Samples samples) {
    pass->samples = samples;
    for (int tile = 0; tile < tiles_in_use(pass); tile++) {
        Sparse *zero = &activation(pass, tile, 0)->x;
        zero->rows = tile_samples(pass, tile).y.rows;
        memset(zero->start, 0, sizeof(int) * (zero->rows + 1));
    }
}

void pass_forward(Pass *pass, int k) {
    for (int tile = 0; tile < tiles_in_use(pass); tile++) {
        Layer layer = layer_at(pass, tile, k, NULL);
        layer.out->x.rows = layer.rows;
        pass->network->method->forward(&layer);
    }
}

void pass_backward(Pass *pass, int k, const Gradients *gradients) {
    for (int tile = 0; tile < tiles_in_use(pass); tile++) {
        Layer layer = layer_at(pass, tile, k, gradients);
        pass->network->method->backward(&layer);
    }
}

double pass_error(const Pass *pass, int k, double *each) {
    const float *unit = pass->network->sensing->unit;
    double sum = 0;
    for (int tile = 0; tile < tiles_in_use(pass); tile++) {
        Matrix truth = tile_samples(pass, tile).x;
        memcpy(pass->spread.data, truth.data, sizeof(float) * matrix_floats(truth));
        sparse_scatter(activation(pass, tile, k)->x, -1, pass->spread);
        for (int b = 0; b < truth.rows; b++) {
            float *difference = matrix_row(pass->spread, b);
            for (int j = 0; unit && j < truth.columns; j++)
                difference[j] *= unit[j];
            double error = pass->network->kernels->dot(difference, difference, truth.columns);
            sum += error;
            if (each)
                *each++ = error;
        }
    }
    return sum;
}

void pass_evaluate(Pass *pass, Samples samples, int first_scored, int depth, double *errors) {
    for (int done = 0, room = pass->tiles * TILE_ROWS; done < samples.y.rows; done += room) {
        pass_begin(pass, samples_slice(samples, done, MIN(room, samples.y.rows - done)));
        for (int k = 0; k < depth; k++) {
            pass_forward(pass, k);
            if (k >= first_scored)
                errors[k] += pass_error(pass, k + 1, NULL);
        }
    }
}

void pass_infer(Pass *pass, Samples samples, Matrix x) {
    int layers = pass->network->layers;
    for (int done = 0, room = pass->tiles * TILE_ROWS; done < samples.y.rows; done += room) {
        pass_begin(pass, samples_slice(samples, done, MIN(room, samples.y.rows - done)));
        for (int k = 0; k < layers; k++)
            pass_forward(pass, k);
        for (int tile = 0; tile < tiles_in_use(pass); tile++)
            sparse_expand(activation(pass, tile, layers)->x,
                          matrix_slice(x, done + tile * TILE_ROWS, TILE_ROWS));
    }
}

void pass_seed(Pass *pass, int k, float weight) {
    const float *unit = pass->network->sensing->unit;
    for (int tile = 0; tile < tiles_in_use(pass); tile++) {
        const Activation *estimate = activation(pass, tile, k);
        Sparse x = estimate->x;
        Matrix truth = tile_samples(pass, tile).x;
        memset(estimate->gradient, 0, sizeof(float) * sparse_count(x));
        for (int b = 0; weight != 0 && b < x.rows; b++)
            for (int e = x.start[b]; e < x.start[b + 1]; e++) {
                int j = x.index[e];
                float difference = x.value[e] - matrix_row(truth, b)[j];
                estimate->gradient[e] = 2 * weight * difference * (unit ? unit[j] * unit[j] : 1);
            }
    }
}

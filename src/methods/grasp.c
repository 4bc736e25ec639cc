/* GraSP and CoSaMP as networks without parameters: a layer is one iteration, and emits the best so far. */
#include "greedy/batch.h"
#include "network/layer.h"

enum { ESTIMATE };

static const BufferSpec buffers[] = {[ESTIMATE] = {LIFETIME_CALL, AXIS_N}, {0}};

static GreedyBatch *new_batch(const Network *network, Arena *arena, Link link) {
    const Settings *settings = &network->settings;
    uf_grasp_options options = grasp_options_of(settings);
    options.max_iterations = network->layers;
    return greedy_batch_new(arena, network->kernels, network->sensing->columns, link, options, TILE_ROWS);
}

static void *new_grasp(const Network *network, Arena *arena) {
    return new_batch(network, arena, link_of(&network->settings, network->sensing));
}

/* The slope of f sets the scale of x; its cosine counts as noise. */
static void *new_cosamp(const Network *network, Arena *arena) {
    return new_batch(network, arena, (Link){.slope = link_of(&network->settings, network->sensing).slope});
}

static void forward(const Layer *layer) {
    Matrix estimate = layer_buffer(layer, ESTIMATE);
    if (layer->k == 0)
        greedy_batch_start(layer->state, layer->y);
    greedy_batch_iterate(layer->state);
    greedy_batch_estimates(layer->state, estimate);
    layer_emit(layer, estimate);
}

const Method grasp_method = {
    .name = "grasp",
    .summary = "Gradient support pursuit: greedy and untrained. It knows f, and it classifies.",
    .revision = 1,
    .keys = PROBLEM_KEYS GREEDY_KEYS "layers",
    .buffers = buffers,
    .new_state = new_grasp,
    .forward = forward,
};

const Method cosamp_method = {
    .name = "cosamp",
    .summary = "GraSP for linear least squares, which ignores the cosine in f.",
    .revision = 1,
    .keys = PROBLEM_KEYS GREEDY_KEYS "layers",
    .buffers = buffers,
    .new_state = new_cosamp,
    .forward = forward,
};

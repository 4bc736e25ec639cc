#include "train/optimiser.h"

#include "base/elementary.h"

#include <string.h>

static const float BETA1 = 0.9F, BETA2 = 0.999F, EPSILON = 1e-8F;
static const float SHORT_BETA2 = 0.99F; /* for stages that are over before BETA2 has forgotten their start */

void optimiser_open(Optimiser *optimiser, Arena *arena, Network *network, Group group) {
    *optimiser = (Optimiser){.network = network,
                             .group = group,
                             .mean = ARENA_NEW(arena, float, network->learned_end),
                             .square = ARENA_NEW(arena, float, network->learned_end),
                             .storage.scalars = ARENA_NEW(arena, float, network->scalars_end),
                             .log_change = ARENA_NEW(arena, float, network->scalars_end)};
    size_t largest_slice = network->scalars_end;
    for (int t = 0; t < network->tensor_count; t++) {
        Matrix shape = network->tensors[t].shape;
        if (network->tensors[t].spec->role != ROLE_MATRIX)
            continue;
        optimiser->storage.matrices[t] = matrix_new(arena, shape.rows, shape.columns);
        largest_slice = MAX(largest_slice, group_slice(group, 0, matrix_floats(shape), ROW_ALIGNMENT).count);
    }
    optimiser->inbox = ARENA_NEW(arena, float, (largest_slice * group.size));
}

size_t stage_extent(const Stage *stage, const Network *network) {
    return stage->matrix_rate > 0 ? network->learned_end : network->scalars_end;
}

static AdamStep adam_step(const Stage *stage, int step, float rate) {
    float beta2 = stage->logarithmic ? SHORT_BETA2 : BETA2;
    double schedule = stage->logarithmic ? (1 + cos(M_PI * step / stage->steps)) / 2 : 1;
    double correction = sqrt(1 - pow(beta2, step + 1.0));
    return (AdamStep){rate * schedule * correction / (1 - pow(BETA1, step + 1.0)), EPSILON * correction,
                      BETA1, beta2};
}

void optimiser_begin_step(Optimiser *optimiser, const Stage *stage, int step) {
    const Network *network = optimiser->network;
    optimiser->stage = *stage;
    optimiser->scalar_step = adam_step(stage, step, stage->scalar_rate);
    optimiser->matrix_step = adam_step(stage, step, stage->matrix_rate);
    optimiser->gradients = optimiser->storage;
    for (int t = 0; t < network->tensor_count; t++) /* a tied matrix belongs to the first layer */
        if (stage->matrix_rate == 0 || network->tensors[t].layers <= stage->first_layer)
            optimiser->gradients.matrices[t].data = NULL;
    if (step == 0) {
        memset(optimiser->mean, 0, sizeof(float) * stage_extent(stage, network));
        memset(optimiser->square, 0, sizeof(float) * stage_extent(stage, network));
    }
}

void optimiser_after_layer(Optimiser *optimiser, int k) {
    Network *network = optimiser->network;
    for (int t = 0; t < network->tensor_count; t++) {
        Matrix gradient = optimiser->gradients.matrices[t];
        if (!gradient.data || k >= network->tensors[t].layers)
            continue;
        size_t total = matrix_floats(gradient), offset = network->tensors[t].offset + k * total;
        Slice own =
            group_reduce_slices(optimiser->group, gradient.data, total, ROW_ALIGNMENT, optimiser->inbox);
        size_t first = offset + own.first;
        network->kernels->adam(optimiser->matrix_step, own.count, network->values + first,
                               gradient.data + own.first, optimiser->mean + first, optimiser->square + first);
        if (own.count < total)
            matrix_clear(gradient);
        group_share_slices(optimiser->group, network->values + offset, total, ROW_ALIGNMENT);
    }
}

static void drop_frozen_gradients(const Optimiser *optimiser) {
    const Network *network = optimiser->network;
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count;
         tensor++) {
        Role role = tensor->spec->role;
        bool frozen =
            !tensor_is_learned(network, tensor) || (role == ROLE_FACTOR && !optimiser->stage.logarithmic);
        if (role < ROLE_MATRIX && frozen)
            memset(optimiser->gradients.scalars + tensor->offset, 0,
                   sizeof(float) * tensor->layers * matrix_floats(tensor->shape));
    }
}

/* d loss / d ln p = p d loss / d p. A gradient that is not finite is skipped. */
static void update_logarithms(Optimiser *optimiser, float *values, float *gradient, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        gradient[i] *= values[i];
        squares += (double)gradient[i] * gradient[i];
    }
    float clip = (float)(1 / fmax(sqrt(squares), 1));
    for (size_t i = 0; i < count; i++) {
        gradient[i] = isfinite(squares) ? clip * gradient[i] : 0;
        optimiser->log_change[i] = 0;
    }
    optimiser->network->kernels->adam(optimiser->scalar_step, count, optimiser->log_change, gradient,
                                      optimiser->mean, optimiser->square);
    for (size_t i = 0; i < count; i++)
        values[i] *= exponential(optimiser->log_change[i]);
}

/* The scalars are one slice, rank 0's, so that it can clip their whole gradient. */
void optimiser_end_step(Optimiser *optimiser) {
    Network *network = optimiser->network;
    float *gradient = optimiser->gradients.scalars;
    size_t count = network->scalars_end;
    drop_frozen_gradients(optimiser);
    if (group_reduce_slices(optimiser->group, gradient, count, count, optimiser->inbox).count == 0) {
        memset(gradient, 0, sizeof(float) * count);
    } else if (optimiser->stage.logarithmic) {
        update_logarithms(optimiser, network->values, gradient, count);
    } else {
        network->kernels->adam(optimiser->scalar_step, count, network->values, gradient, optimiser->mean,
                               optimiser->square);
        for (size_t i = 0; i < count; i++)
            network->values[i] = network->values[i] < 0 ? 0 : network->values[i];
    }
    group_share_slices(optimiser->group, network->values, count, count);
    network_prepare(network);
}

void optimiser_gather(Optimiser *optimiser) {
    const Network *network = optimiser->network;
    float *const moments[] = {optimiser->mean, optimiser->square};
    for (int i = 0; i < COUNT(moments); i++) {
        group_share_slices(optimiser->group, moments[i], network->scalars_end, network->scalars_end);
        for (int t = 0; t < network->tensor_count; t++)
            for (int k = 0; optimiser->gradients.matrices[t].data && k < network->tensors[t].layers; k++) {
                Matrix part = tensor_view(&network->tensors[t], moments[i], k);
                group_share_slices(optimiser->group, part.data, matrix_floats(part), ROW_ALIGNMENT);
            }
    }
}

#include "network/network.h"

#include <math.h>
#include <stdlib.h>

int network_axis(const Network *network, Axis axis) {
    const int lengths[] = {[AXIS_ONE] = 1,
                           [AXIS_M] = network->settings.m,
                           [AXIS_N] = network->settings.n,
                           [AXIS_RANK] = network->rank};
    return lengths[axis];
}

static size_t place_tensors(Network *network, Role first, Role last, size_t offset) {
    for (Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count; tensor++)
        if (tensor->spec->role >= first && tensor->spec->role <= last) {
            tensor->offset = offset;
            offset += tensor->layers * matrix_floats(tensor->shape);
        }
    return offset;
}

void network_lay_out(Network *network, const Method *method, const Settings *settings, int rank) {
    *network =
        (Network){.method = method, .settings = *settings, .layers = MAX(settings->layers, 1), .rank = rank};
    for (const TensorSpec *spec = method->tensors; spec && spec->role; spec++) {
        bool per_coordinate =
            spec->role == ROLE_THRESHOLD && settings->thresholds == THRESHOLDS_PER_COORDINATE;
        int columns = network_axis(network, per_coordinate ? AXIS_N : spec->columns);
        network->tensors[network->tensor_count++] = (Tensor){
            .spec = spec,
            .layers = spec->shared || (spec->tieable && settings->tied != 0) ? 1 : network->layers,
            .shape = {NULL, network_axis(network, spec->rows), columns, matrix_stride(columns)},
        };
    }
    network->scalars_end = place_tensors(network, ROLE_THRESHOLD, ROLE_FACTOR, 0);
    network->learned_end = place_tensors(network, ROLE_MATRIX, ROLE_MATRIX, network->scalars_end);
    network->size = place_tensors(network, ROLE_FIXED, ROLE_DERIVED, network->learned_end);
}

/* c = round(n p_k / 100), with halves going to the even neighbour as in NumPy. */
static void plan_selection(const Settings *settings, int layers, int *spared) {
    const char *list = settings->p_schedule;
    double percent = 0;
    for (int k = 0; k < layers; k++) {
        if (list && *list != ']')
            percent = strtod(list + 1, (char **)&list);
        else if (!isnan(settings->p_step))
            percent = fmin(settings->p_step * (k + 1), settings->p_max);
        spared[k] = (int)lrint(settings->n * percent / 100);
    }
}

void network_open(Network *network, Arena *arena, const Method *method, const Settings *settings,
                  const Sensing *sensing, int rank, const Kernels *kernels) {
    network_lay_out(network, method, settings, rank);
    network->sensing = sensing;
    network->kernels = kernels;
    network->values = ARENA_NEW(arena, float, network->size);
    network->spared = ARENA_NEW(arena, int, network->layers);
    if (network->spared)
        plan_selection(settings, network->layers, network->spared);
}

void network_start(Network *network, const Analysis *analysis) {
    if (network->method->start)
        network->method->start(network, analysis);
    network_derive(network);
}

void network_derive(Network *network) {
    if (network->method->derive)
        network->method->derive(network);
    network_prepare(network);
}

void network_prepare(Network *network) {
    if (network->method->prepare)
        network->method->prepare(network);
}

Matrix tensor_view(const Tensor *tensor, float *base, int k) {
    Matrix view = tensor->shape;
    view.data = base + tensor->offset + (tensor->layers > 1 ? k : 0) * matrix_floats(view);
    return view;
}

void network_fill(Network *network, int tensor, int k, float value) {
    Matrix part = network_matrix(network, tensor, k);
    for (int i = 0; i < part.rows; i++)
        for (int j = 0; j < part.columns; j++)
            matrix_row(part, i)[j] = value;
}

bool tensor_is_learned(const Network *network, const Tensor *tensor) {
    Role role = tensor->spec->role;
    if (role == ROLE_THRESHOLD && network->settings.thresholds == THRESHOLDS_FIXED)
        return false;
    return network->method->backward && role <= ROLE_MATRIX;
}

size_t network_parameter_count(const Network *network) {
    size_t count = 0;
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count; tensor++)
        if (tensor_is_learned(network, tensor) && tensor->spec->role != ROLE_FACTOR)
            count += (size_t)tensor->layers * tensor->shape.rows * tensor->shape.columns;
    return count;
}

double network_threshold(const Network *network, int k) {
    const Sensing *sensing = network->sensing;
    for (int t = 0; t < network->tensor_count; t++) {
        const TensorSpec *spec = network->tensors[t].spec;
        if (spec->role != ROLE_THRESHOLD)
            continue;
        Matrix theta = network_matrix(network, t, k);
        double sum = 0;
        for (int j = 0; j < sensing->n; j++)
            sum += theta.data[theta.columns > 1 ? j : 0] * user_factor(sensing, spec, 0, j);
        return sum / sensing->n;
    }
    return NAN;
}

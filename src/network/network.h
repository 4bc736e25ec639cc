/* A method's parameters for one trial. They are one allocation with named views: the small learned arrays
 * first, so that they take one allreduce and one Adam call, then the learned matrices, then the rest. */
#ifndef NETWORK_NETWORK_H
#define NETWORK_NETWORK_H

#include "kernels/kernels.h"
#include "network/method.h"
#include "network/sensing.h"

typedef struct Tensor {
    const TensorSpec *spec;
    int layers;    /* 1 if tied */
    Matrix shape;  /* of one layer; no data */
    size_t offset; /* of the first layer, in Network.values */
} Tensor;

struct Network {
    const Method *method;
    Settings settings;
    const Sensing *sensing;
    const Kernels *kernels;
    int layers, rank;
    int *spared; /* (K): entries that support selection may spare */

    Tensor tensors[MAX_TENSORS];
    int tensor_count;
    float *values;
    size_t scalars_end, learned_end, size; /* in floats */
};

/* Sets the shapes and allocates nothing, so that a trial can be sized before it runs. */
void network_lay_out(Network *network, const Method *method, const Settings *settings, int rank);

/* Lays out a network with all parameters zero. Check the arena for failure. */
void network_open(Network *network, Arena *arena, const Method *method, const Settings *settings,
                  const Sensing *sensing, int rank, const Kernels *kernels);

void network_start(Network *network, const Analysis *analysis);
/* Call after setting any parameters; after a change to the learned ones alone, network_prepare is enough. */
void network_derive(Network *network);
void network_prepare(Network *network);

int network_axis(const Network *network, Axis axis);

/* Layer k's part of a tensor, within `base`: the values or any array laid out like them. */
Matrix tensor_view(const Tensor *tensor, float *base, int k);

static inline Matrix network_matrix(const Network *network, int tensor, int k) {
    return tensor_view(&network->tensors[tensor], network->values, k);
}

static inline float network_scalar(const Network *network, int tensor, int k) {
    return *network_matrix(network, tensor, k).data;
}

/* Sets every entry of layer k's part. */
void network_fill(Network *network, int tensor, int k, float value);

/* What entry (i, j) of a stored layer is multiplied by to be in the user's units. */
static inline double user_factor(const Sensing *sensing, const TensorSpec *spec, int i, int j) {
    if (spec->units == UNITS_NONE)
        return 1;
    double factor = sensing_unit(sensing, spec->rows == AXIS_ONE ? j : i);
    if (spec->units == UNITS_X_PER_X)
        return factor / sensing_unit(sensing, j);
    return spec->units == UNITS_X_PER_Y ? factor / sensing->y_scale : factor;
}

bool tensor_is_learned(const Network *network, const Tensor *tensor);

/* The numbers that training from the ISTA start moves. */
size_t network_parameter_count(const Network *network);

/* The mean threshold of layer k as stored, or NaN if the method stores none. */
double network_threshold(const Network *network, int k);

#endif

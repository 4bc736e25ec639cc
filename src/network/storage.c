#include "network/storage.h"

#include <string.h>

/* One layer as stored. Where the entries of x differ in their units, one threshold becomes n. */
static Matrix stored_layer(const Network *network, const Tensor *tensor) {
    Matrix shape = tensor->shape;
    if (tensor->spec->role == ROLE_THRESHOLD && tensor->spec->units && network->sensing &&
        network->sensing->unit)
        shape.columns = network->settings.n;
    return tensor->spec->transposed ? (Matrix){NULL, shape.columns, shape.rows, 0} : shape;
}

static Shape stored_shape(const Network *network, const Tensor *tensor) {
    Matrix layer = stored_layer(network, tensor);
    Shape shape = VECTOR(tensor->layers);
    if (tensor->spec->rows != AXIS_ONE)
        shape.size[shape.rank++] = layer.rows;
    if (tensor->spec->columns != AXIS_ONE || layer.columns > 1)
        shape.size[shape.rank++] = layer.columns;
    return shape;
}

static void convert(const Network *network, const Tensor *tensor, float *stored, bool exporting) {
    const TensorSpec *spec = tensor->spec;
    Matrix shape = stored_layer(network, tensor);
    for (int k = 0; k < tensor->layers; k++) {
        Matrix own = tensor_view(tensor, network->values, k);
        size_t down = spec->transposed ? 1 : own.stride,
               across = spec->transposed ? own.stride : own.columns > 1;
        for (int i = 0; i < shape.rows; i++)
            for (int j = 0; j < shape.columns; j++, stored++) {
                float *entry = own.data + i * down + j * across;
                double factor = user_factor(network->sensing, spec, i, j);
                if (exporting)
                    *stored = (float)(*entry * factor);
                else
                    *entry = factor == 1 ? *stored : (float)(*stored / factor);
            }
    }
}

void network_export(const Network *network, Record *record) {
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count;
         tensor++) {
        if (tensor->spec->role == ROLE_DERIVED)
            continue;
        float *stored =
            record_array(record, tensor->spec->name, FIELD_FLOAT32, stored_shape(network, tensor));
        if (stored)
            convert(network, tensor, stored, true);
    }
    int64_t *support = record_array(record, "support", FIELD_INT64, VECTOR(network->layers));
    for (int k = 0; support && k < network->layers; k++)
        support[k] = network->spared[k];
}

uf_status network_import(Network *network, const Record *record, uf_error *error) {
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count;
         tensor++) {
        if (tensor->spec->role == ROLE_DERIVED)
            continue;
        const Field *field = record_find(record, tensor->spec->name);
        Shape shape = stored_shape(network, tensor);
        if (!field || field->type != FIELD_FLOAT32 || field->shape.rank != shape.rank ||
            memcmp(field->shape.size, shape.size, sizeof *shape.size * shape.rank) != 0)
            return BAD_INPUT(error, "the array %s is missing or has the wrong shape", tensor->spec->name);
        convert(network, tensor, field->data, false);
    }
    network_derive(network);
    return UF_OK;
}

size_t network_stored_bytes(const Network *network) {
    size_t bytes = sizeof(int64_t) * network->layers;
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count; tensor++)
        if (tensor->spec->role != ROLE_DERIVED)
            bytes += sizeof(float) * shape_count(stored_shape(network, tensor));
    return bytes;
}

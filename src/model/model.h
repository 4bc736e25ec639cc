/* A trial's network, read back from its study. Nothing changes it once it is loaded. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/hash.h"
#include "model/choice.h"
#include "network/network.h"

#include <unfold/model.h>

struct uf_model {
    Arena arena;
    Id trial;
    Sensing sensing;
    float *x_unit; /* (n): sensing_unit */
    Network network;
};

/* On failure *model is NULL. Unlike uf_model_load, it takes no lock. */
uf_status model_read(const Choice *choice, uf_model **model, uf_error *error);

/* uf_model_apply for a part of the samples: `first` is how many came before, for messages. */
uf_status model_apply(const uf_model *model, size_t first, size_t count, const float *y, float *x,
                      uf_error *error);

#endif

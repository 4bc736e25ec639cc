/* Runs a trial of a study on new measurements. Needs no MPI; every call is safe from any thread. */
#ifndef UNFOLD_MODEL_H
#define UNFOLD_MODEL_H

#include <stddef.h>
#include <unfold/status.h>

typedef struct uf_model uf_model;

/* `trial` is an id, the start of one, or NULL for the best on validation in a study of one problem.
 * On failure *model is NULL. `error` may be NULL, here and below. */
UF_API uf_status uf_model_load(const char *study, const char *trial, uf_model **model, uf_error *error);

/* Harmless on NULL. */
UF_API void uf_model_free(uf_model *model);

/* m and n */
UF_API int uf_model_measurements(const uf_model *model);
UF_API int uf_model_unknowns(const uf_model *model);

/* The trial's whole id, which lasts as long as the model. */
UF_API const char *uf_model_trial(const uf_model *model);

/* Fills x (count, n) from y (count, m), both in C order and in the units of the study's data.
 * Threads may share a model. */
UF_API uf_status uf_model_apply(const uf_model *model, size_t count, const float *y, float *x,
                                uf_error *error);

#endif

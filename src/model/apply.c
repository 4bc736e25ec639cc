#include "base/elementary.h"
#include "model/model.h"
#include "network/pass.h"

#include <float.h>

int uf_model_measurements(const uf_model *model) {
    return model->sensing.m;
}

int uf_model_unknowns(const uf_model *model) {
    return model->sensing.n;
}

const char *uf_model_trial(const uf_model *model) {
    return model->trial.text;
}

WIDE_LOOPS static bool all_finite(const float *values, int count) {
    int faults = 0;
    for (int i = 0; i < count; i++)
        faults += !(fabsf(values[i]) <= FLT_MAX);
    return faults == 0;
}

/* `batch` is room for the samples in normalised units. Returns how many come before one that is not finite.
 */
static int apply_batch(const uf_model *model, Pass *pass, Samples batch, const float *y, float *x) {
    int m = model->sensing.m, n = model->sensing.n;
    Matrix estimates = {x, batch.x.rows, n, n};
    for (int b = 0; b < batch.y.rows; b++)
        sensing_normalise_measurements(&model->sensing, y + (size_t)b * m, matrix_row(batch.y, b));
    pass_infer(pass, (Samples){.y = batch.y}, batch.x);
    matrix_scale_columns(batch.x, model->x_unit, 1, estimates);
    int good = 0;
    while (good < estimates.rows && all_finite(matrix_row(batch.y, good), m) &&
           all_finite(matrix_row(estimates, good), n))
        good++;
    return good;
}

uf_status model_apply(const uf_model *model, size_t first, size_t count, const float *y, float *x,
                      uf_error *error) {
    size_t m = model->sensing.m, n = model->sensing.n;
    int room = (int)MIN(count, EVALUATION_SAMPLES);
    Arena arena = {0};
    Pass pass;
    pass_open(&pass, &arena, &model->network, room, false);
    Samples batch = {matrix_new(&arena, room, (int)n), matrix_new(&arena, room, (int)m)};
    uf_status status = arena.failed ? OUT_OF_MEMORY(error) : UF_OK;
    uint64_t mode = denormals_flush();
    for (size_t done = 0; done < count && !status; done += room) {
        int rows = (int)MIN(count - done, (size_t)room);
        int good = apply_batch(model, &pass, samples_slice(batch, 0, rows), y + done * m, x + done * n);
        if (good < rows)
            status = BAD_INPUT(
                error, "sample %zu is not finite, or so much larger than the study's that it overflows",
                first + done + good + 1);
    }
    denormals_restore(mode);
    arena_free(&arena);
    return status;
}

uf_status uf_model_apply(const uf_model *model, size_t count, const float *y, float *x, uf_error *error) {
    return model_apply(model, 0, count, y, x, error);
}

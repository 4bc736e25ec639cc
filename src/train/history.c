#include "train/history.h"

#include "problem/sampler.h"
#include <string.h>

size_t history_bytes(int layers) {
    return sizeof(History) + sizeof(float) * HISTORY_CAPACITY * layers;
}

History *history_new(Arena *arena, int layers) {
    History *history = arena_alloc(arena, 1, history_bytes(layers));
    if (history)
        *history = (History){.layers = layers, .stride = 1};
    return history;
}

static float *thresholds_of(History *history, int entry) {
    return history->thresholds + (size_t)entry * history->layers;
}

/* The newest entry is always there; unless it falls on the stride, the next one replaces it. */
void history_add(History *history, HistoryEntry entry, const Network *network) {
    if (history->offered > (HISTORY_CAPACITY - 1) * history->stride) {
        for (int i = 1; i < HISTORY_CAPACITY / 2; i++) {
            history->entries[i] = history->entries[2 * i];
            memcpy(thresholds_of(history, i), thresholds_of(history, 2 * i), sizeof(float) * history->layers);
        }
        history->stride *= 2;
    }
    int place = (int)((history->offered++ + history->stride - 1) / history->stride);
    history->entries[place] = entry;
    for (int k = 0; k < history->layers; k++)
        thresholds_of(history, place)[k] = (float)network_threshold(network, k);
    history->count = place + 1;
}

static double peak_magnitude(const Sensing *sensing, Matrix x) {
    double peak = 0;
    for (int b = 0; b < x.rows; b++)
        for (int j = 0; j < x.columns; j++)
            peak = MAX(peak, fabsf(matrix_row(x, b)[j]) * sensing_unit(sensing, j));
    return peak;
}

void history_export(const History *history, const Problem *problem, Record *record) {
    static const char *const names[] = {"history/loss",          "history/val_loss",
                                        "history/train_nmse_db", "history/val_nmse_db",
                                        "history/train_psnr_db", "history/val_psnr_db"};
    const Sensing *sensing = &problem->sensing;
    Matrix x = problem->validation.x;
    double energy = samples_energy(sensing, x) / x.rows, peak = peak_magnitude(sensing, x);
    double to_loss =
        sensing->x_scale * sensing->x_scale / sensing->n; /* the mean squared error of an entry */
    int64_t *step = record_array(record, "history/step", FIELD_INT64, VECTOR(history->count));
    int64_t *depth = record_array(record, "history/depth", FIELD_INT64, VECTOR(history->count));
    double *curves[COUNT(names)];
    for (int c = 0; c < COUNT(names); c++)
        curves[c] = record_array(record, names[c], FIELD_FLOAT64, VECTOR(history->count));
    for (int i = 0; i < history->count && !record->arena.failed; i++) {
        HistoryEntry entry = history->entries[i];
        double loss = to_loss * entry.train_error, validation_loss = to_loss * entry.validation_error;
        const double values[] = {loss,
                                 validation_loss,
                                 decibels(entry.train_error / entry.train_energy),
                                 decibels(entry.validation_error / energy),
                                 decibels(peak * peak / loss),
                                 decibels(peak * peak / validation_loss)};
        for (int c = 0; c < COUNT(names); c++)
            curves[c][i] = values[c];
        step[i] = entry.step;
        depth[i] = entry.depth;
    }
    record_copy(record, "history/theta", FIELD_FLOAT32, MATRIX(history->count, history->layers),
                history->thresholds);
}

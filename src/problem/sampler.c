#include "problem/sampler.h"

#include "network/link.h"

#include <string.h>

enum { PART_SUPPORT, PART_VALUES, PART_NOISE };

Samples samples_new(Arena *arena, const Sensing *sensing, int count) {
    return (Samples){matrix_new(arena, count, sensing->n), matrix_new(arena, count, sensing->m)};
}

Sampler sampler_new(Arena *arena, const Problem *problem) {
    const Sensing *sensing = &problem->sensing;
    return (Sampler){problem, ARENA_NEW(arena, uint32_t, sensing->n), ARENA_NEW(arena, float, sensing->m),
                     sparse_new(arena, TILE_ROWS, sensing->n), 0};
}

/* Appends row b: each entry is N(0, 1) with probability `density`. */
static void draw_signal(const Sampler *sampler, Draw draw, Sparse x, int b) {
    uint64_t bound = (uint64_t)(sampler->problem->settings.density * 0x1p32);
    int first = x.start[b], end = first;
    draw.part = PART_SUPPORT;
    random_bits(draw, x.columns, sampler->bits);
    for (int j = 0; j < x.columns; j++) {
        x.index[end] = j;
        end += sampler->bits[j] < bound;
    }
    draw.part = PART_VALUES;
    random_normal(draw, end - first, x.value + first);
    x.start[b + 1] = end;
}

/* Appends row b: the non-zeros of a recorded signal. */
static void take_signal(const float *signal, Sparse x, int b) {
    int end = x.start[b];
    for (int j = 0; j < x.columns; j++) {
        x.index[end] = j;
        x.value[end] = signal[j];
        end += signal[j] != 0;
    }
    x.start[b + 1] = end;
}

bool sampler_renews_noise(const Sampler *sampler) {
    const Problem *problem = sampler->problem;
    return problem->recordings[SET_TRAINING].count > 0 && isfinite(problem->settings.snr_db);
}

WIDE_LOOPS static void apply_link(Link link, int m, float *y) {
    for (int i = 0; i < m; i++)
        y[i] = link_value(link, y[i]);
}

/* Turns A x into f(A x) + noise, with the noise scaled to this sample. */
static void measure(const Sampler *sampler, Draw draw, float *y) {
    const Problem *problem = sampler->problem;
    int m = problem->sensing.m;
    if (!isnan(problem->settings.link_a))
        apply_link(link_of(&problem->settings, &problem->sensing), m, y);
    if (isinf(problem->settings.snr_db))
        return;
    draw.part = PART_NOISE + (sampler_renews_noise(sampler) ? sampler->epoch : 0);
    random_normal(draw, m, sampler->noise);
    float rms = sqrtf(problem->kernels->dot(y, y, m) / (float)m);
    row_add(sampler->noise, rms * (float)pow(10, -problem->settings.snr_db / 20), m, y);
}

static void draw_tile(const Sampler *sampler, const Recording *recording, const Draw *draws, Samples tile) {
    const Problem *problem = sampler->problem;
    Samples recorded = recording->samples;
    Sparse x = sampler->x;
    x.rows = tile.y.rows;
    for (int b = 0; b < x.rows && !recording->count; b++)
        draw_signal(sampler, draws[b], x, b);
    for (int b = 0; b < x.rows && recording->count; b++) {
        int row = recording_row(recording, (int)(draws[b].sample % recording->count));
        take_signal(matrix_row(recorded.x, row), x, b);
        if (recorded.y.data)
            memcpy(matrix_row(tile.y, b), matrix_row(recorded.y, row), sizeof(float) * tile.y.columns);
    }
    sparse_expand(x, tile.x);
    if (recorded.y.data)
        return;
    problem->kernels->sparse_product(x, problem->sensing.columns, 1, (Matrix){0}, tile.y);
    for (int b = 0; b < x.rows; b++)
        measure(sampler, draws[b], matrix_row(tile.y, b));
}

void sampler_draw(const Sampler *sampler, Purpose purpose, uint64_t first, const int *order,
                  Samples samples) {
    const Problem *problem = sampler->problem;
    int set = purpose == PURPOSE_TEST         ? SET_TEST
              : purpose == PURPOSE_VALIDATION ? SET_VALIDATION
                                              : SET_TRAINING;
    for (int done = 0; done < samples.y.rows; done += TILE_ROWS) {
        Samples tile = samples_slice(samples, done, MIN(TILE_ROWS, samples.y.rows - done));
        Draw draws[TILE_ROWS];
        for (int b = 0; b < tile.y.rows; b++) {
            uint64_t place = first + done + b;
            draws[b] = (Draw){problem->settings.seed, purpose, order ? (uint64_t)order[place] : place, 0};
        }
        draw_tile(sampler, &problem->recordings[set], draws, tile);
    }
}

double samples_energy(const Sensing *sensing, Matrix x) {
    double energy = 0;
    for (int b = 0; b < x.rows; b++)
        for (int j = 0; j < x.columns; j++) {
            double entry = matrix_row(x, b)[j] * (sensing->unit ? sensing->unit[j] : 1);
            energy += entry * entry;
        }
    return energy;
}

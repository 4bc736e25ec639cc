#include "problem/sampler.h"

#include "network/link.h"

enum { PART_SUPPORT, PART_VALUES, PART_NOISE };

Samples samples_new(Arena *arena, const Sensing *sensing, int count) {
    return (Samples){matrix_new(arena, count, sensing->n), matrix_new(arena, count, sensing->m)};
}

Sampler sampler_new(Arena *arena, const Problem *problem) {
    const Sensing *sensing = &problem->sensing;
    return (Sampler){problem, ARENA_NEW(arena, uint32_t, sensing->n), ARENA_NEW(arena, float, sensing->m),
                     sparse_new(arena, TILE_ROWS, sensing->n)};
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
    draw.part = PART_NOISE;
    random_normal(draw, m, sampler->noise);
    float rms = sqrtf(problem->kernels->dot(y, y, m) / (float)m);
    row_add(sampler->noise, rms * (float)pow(10, -problem->settings.snr_db / 20), m, y);
}

void sampler_draw(const Sampler *sampler, Purpose purpose, uint64_t first, const int *order,
                  Samples samples) {
    const Problem *problem = sampler->problem;
    for (int done = 0; done < samples.y.rows; done += TILE_ROWS) {
        Samples tile = samples_slice(samples, done, MIN(TILE_ROWS, samples.y.rows - done));
        Sparse x = sampler->x;
        Draw draws[TILE_ROWS];
        x.rows = tile.y.rows;
        for (int b = 0; b < x.rows; b++) {
            uint64_t place = first + done + b;
            draws[b] = (Draw){problem->settings.seed, purpose, order ? (uint64_t)order[place] : place, 0};
            draw_signal(sampler, draws[b], x, b);
        }
        sparse_expand(x, tile.x);
        problem->kernels->sparse_product(x, problem->sensing.columns, 1, (Matrix){0}, tile.y);
        for (int b = 0; b < x.rows; b++)
            measure(sampler, draws[b], matrix_row(tile.y, b));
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

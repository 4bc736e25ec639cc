/* Every backward pass in the registry, and every sketch's, against central differences. */
#include "methods/registry.h"
#include "support/fixture.h"

#include <criterion/criterion.h>

enum { DIRECTIONS = 9 };

static void start_mpi(void) {
    fixture_start_mpi();
}

TestSuite(gradients, .init = start_mpi, .fini = fixture_stop_mpi);

/* Every layer's error counts, each with its own weight. */
static float layer_weight(int k) {
    return 1 / (float)k;
}

static double loss(Network *network, Pass *pass, Samples samples) {
    double sum = 0;
    network_prepare(network);
    pass_begin(pass, samples);
    for (int k = 0; k < network->layers; k++) {
        pass_forward(pass, k);
        sum += layer_weight(k + 1) * pass_error(pass, k + 1, NULL);
    }
    return sum;
}

/* Laid out like the values. */
static float *gradient(Network *network, Pass *pass, Arena *arena) {
    Gradients gradients = {.scalars = ARENA_NEW(arena, float, network->learned_end)};
    for (int k = 1; k <= network->layers; k++)
        pass_seed(pass, k, layer_weight(k));
    for (int k = network->layers - 1; k >= 0; k--) {
        for (int t = 0; t < network->tensor_count; t++)
            if (network->tensors[t].spec->role == ROLE_MATRIX)
                gradients.matrices[t] = tensor_view(&network->tensors[t], gradients.scalars, k);
        pass_backward(pass, k, &gradients);
    }
    return gradients.scalars;
}

/* A hash of every choice that the forward pass made. While it stays the same, the loss is smooth. */
static uint64_t choices(const Pass *pass) {
    uint64_t hash = HASH_START;
    for (int i = 0; i < pass->tiles * pass->slots; i++) {
        const Activation *estimate = &pass->activations[i];
        for (int e = 0; i % pass->slots > 0 && e < sparse_count(estimate->x); e++)
            hash = hash_bytes(hash + (estimate->slope[e] == 0), &estimate->x.index[e], sizeof(int));
    }
    return hash;
}

typedef struct Probe {
    Network *network;
    Pass pass;
    Samples samples;
    float *part, *original, *direction; /* one layer of one tensor */
    size_t size;
} Probe;

static double loss_at(Probe *probe, double step) {
    for (size_t i = 0; i < probe->size; i++)
        probe->part[i] = (float)(probe->original[i] + step * probe->direction[i]);
    return loss(probe->network, &probe->pass, probe->samples);
}

/* Along a random direction, in steps relative to the values. Halves the step until it crosses no kink
 * and the differences have settled; returns false if that never happens.
 */
static bool check_direction(Probe *probe, const float *exact, int seed, const char *label) {
    double centre = loss_at(probe, 0), expected = 0, scale = 0;
    uint64_t smooth = choices(&probe->pass);
    random_normal((Draw){.seed = seed}, (int)probe->size, probe->direction);
    for (size_t i = 0; i < probe->size; i++) {
        probe->direction[i] *= probe->original[i];
        expected += (double)exact[i] * probe->direction[i];
        scale += pow(exact[i] * probe->original[i], 2);
    }
    double previous = NAN;
    for (int halvings = 0; halvings < 8; halvings++) {
        double step = ldexp(8e-3, -halvings), above = loss_at(probe, step);
        uint64_t choices_above = choices(&probe->pass);
        double measured = (above - loss_at(probe, -step)) / (2 * step);
        double tolerance = 3e-3 * sqrt(scale) + 2e-7 * centre / step;
        if (choices_above != smooth || choices(&probe->pass) != smooth)
            measured = NAN;
        if (fabs(measured - previous) < tolerance / 4) {
            cr_expect_leq(fabs(measured - expected), tolerance, "%s: %g, but differences give %g", label,
                          expected, measured);
            return true;
        }
        previous = measured;
    }
    return false;
}

static void check_network(Network *network, Samples samples, const char *settings) {
    Arena arena = {0};
    Probe probe = {network, .samples = samples, .original = ARENA_NEW(&arena, float, network->size),
                   .direction = ARENA_NEW(&arena, float, network->size)};
    pass_open(&probe.pass, &arena, network, samples.y.rows, true);
    loss(network, &probe.pass, samples);
    float *exact = gradient(network, &probe.pass, &arena);
    for (const Tensor *tensor = network->tensors; tensor < network->tensors + network->tensor_count;
         tensor++) {
        int checked = 0;
        for (int k = 0; tensor_is_learned(network, tensor) && k < tensor->layers; k++) {
            const char *label = arena_printf(&arena, "%s {%s} %s[%d]", network->method->name, settings,
                                             tensor->spec->name, k);
            probe.part = tensor_view(tensor, network->values, k).data;
            probe.size = matrix_floats(tensor->shape);
            memcpy(probe.original, probe.part, sizeof(float) * probe.size);
            for (int seed = 0; seed < DIRECTIONS; seed++)
                checked += check_direction(&probe, tensor_view(tensor, exact, k).data, seed, label);
            loss_at(&probe, 0);
        }
        if (tensor_is_learned(network, tensor))
            cr_expect_geq(checked, tensor->layers, "%s {%s}: %s is hardly checked", network->method->name,
                          settings, tensor->spec->name);
    }
    arena_free(&arena);
}

static void check_registry(const char *settings) {
    for (const Method *const *method = methods; *method; method++) {
        if (!(*method)->backward)
            continue;
        Fixture fixture;
        fixture_open(&fixture, SOLO, "{method: %s, layers: 3, p_step: 8, snr_db: 15, %s}", (*method)->name,
                     settings);
        check_network(&fixture.network, fixture.problem.validation, settings);
        fixture_begin_training(&fixture, SOLO);
        if ((*method)->sketch)
            check_network(&fixture.trainer.sketch, fixture.problem.validation, settings);
        fixture_close(&fixture);
    }
}

Test(gradients, untied) {
    check_registry("m: 11, n: 19, density: 0.2, validation_samples: 7");
}

Test(gradients, tied_over_two_tiles) {
    check_registry("m: 5, n: 7, density: 0.3, validation_samples: 67, tied: true");
}

Test(gradients, per_coordinate_on_a_tall_matrix) {
    check_registry(
        "m: 21, n: 13, density: 0.3, validation_samples: 5, thresholds: per-coordinate, condition: 4");
}

Test(gradients, dense_enough_for_blas) {
    check_registry("m: 7, n: 9, density: 0.9, validation_samples: 18, lambda: 0.04");
}

Test(gradients, nonlinear) {
    check_registry("m: 11, n: 19, density: 0.2, validation_samples: 7, link_a: 2, link_b: 1");
}

#include "settings/keys.h"

#include "base/common.h"

#include <math.h>

#define KEY(member, key_type, key_scope) \
    .name = #member, .offset = offsetof(Settings, member), .type = (key_type), .scope = (key_scope)
#define FILE_KEY(key_name, member) \
    .name = (key_name), .offset = offsetof(Settings, member), .type = KEY_FILE, .scope = SCOPE_PROBLEM
#define RANGE(from, to) .low = (from), .high = (to)
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})

/* HyperLISTA's constants multiply sums over the n entries. */
static Value default_c1(const Settings *settings) {
    return (Value){.real = 3.5 / settings->n};
}

static Value default_c2(const Settings *settings) {
    return (Value){.real = 2.0 / settings->n};
}

int settings_ample_sparsity(const Settings *settings, double mean, double variance) {
    return (int)fmax(1, fmin(ceil(mean + 3.5 * sqrt(variance)), MIN(settings->m, settings->n)));
}

static Value default_sparsity(const Settings *settings) {
    double mean = settings->n * settings->density;
    return (Value){.integer = settings_ample_sparsity(settings, mean, mean * (1 - settings->density))};
}

const Key keys[] = {
    {KEY(method, KEY_NAME, SCOPE_MODEL), .fallback = "lista-cpss", .help = "The network or solver."},
    {KEY(recipe, KEY_NAME, SCOPE_MODEL), .fallback = "fast", .help = "How a network is trained."},

    {FILE_KEY("matrix", matrix), .help = "Your own A, m x n. It sets m and n. Absent: a Gaussian matrix."},
    {FILE_KEY("signals", files[SET_TRAINING].signals),
     .help = "Your own signals. Validation and test sets are split off unless they have files."},
    {FILE_KEY("measurements", files[SET_TRAINING].measurements), .measures = "signals",
     .help = "What was measured of those signals, in the same order. Absent: simulated."},
    {FILE_KEY("validation_signals", files[SET_VALIDATION].signals), .help = "Your own validation set."},
    {FILE_KEY("validation_measurements", files[SET_VALIDATION].measurements),
     .measures = "validation_signals", .help = "What was measured of it. Absent: simulated."},
    {FILE_KEY("test_signals", files[SET_TEST].signals), .help = "Your own test set."},
    {FILE_KEY("test_measurements", files[SET_TEST].measurements), .measures = "test_signals",
     .help = "What was measured of it. Absent: simulated."},

    {KEY(m, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "250", RANGE(1, 1e6), .replaced_by = "matrix",
     .help = "Measurements: the rows of A."},
    {KEY(n, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "500", RANGE(1, 1e6), .replaced_by = "matrix",
     .help = "Unknowns: the columns of A."},
    {KEY(density, KEY_REAL, SCOPE_PROBLEM), .fallback = "0.1", RANGE(1e-6, 1), .replaced_by = "signals",
     .help = "The probability that an entry of x is not zero."},
    {KEY(snr_db, KEY_REAL, SCOPE_PROBLEM), .fallback = "30", RANGE(-40, INFINITY),
     .replaced_by = "measurements", .help = "Each sample's signal-to-noise ratio; inf means no noise."},
    {KEY(condition, KEY_REAL, SCOPE_PROBLEM), RANGE(1, 1e5), .replaced_by = "matrix",
     .help = "A's condition number before its columns are scaled. Absent: plain Gaussian."},
    {KEY(link_a, KEY_REAL, SCOPE_PROBLEM), RANGE(0.01, 1000),
     .help = "Makes the problem nonlinear: y = f(A x) + noise, with f(u) = link_a u + cos(link_b u)."},
    {KEY(link_b, KEY_REAL, SCOPE_PROBLEM), .fallback = "2", RANGE(0, 1000), .needs = "link_a",
     .help = "The frequency of that cosine."},

    {FILE_KEY("data", data), .help = "Your own samples to classify. Absent: synthetic ones."},
    {FILE_KEY("labels", labels),
     .help = "Their two classes: a file, or a column or variable of `data`. Absent: looked for in `data`."},
    {KEY(samples, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "200", RANGE(10, 1e7), .replaced_by = "data",
     .help = "Synthetic samples to classify."},
    {KEY(features, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "1000", RANGE(1, 1e7), .replaced_by = "data",
     .help = "The features of each."},
    {KEY(informative, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "10", RANGE(0, 1e7), .replaced_by = "data",
     .help = "How many of them decide the class; 0 gives pure noise."},
    {KEY(correlation, KEY_REAL, SCOPE_PROBLEM), .fallback = "0", RANGE(-0.999, 0.999), .replaced_by = "data",
     .help = "The correlation of neighbouring features."},
    {KEY(folds, KEY_INTEGER, SCOPE_PROBLEM), .default_note = "5, or fewer for a rare class", RANGE(3, 20),
     .help = "The folds of a classifier's stratified cross-validation."},

    {KEY(seed, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "1", RANGE(0, 2147483647),
     .help = "Addresses every random number. A list repeats the study."},
    {KEY(test_samples, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "1000", RANGE(1, 1e7),
     .replaced_by = "test_signals", .sized_by = "signals",
     .help = "Samples that only report: they never train or choose. By default at most 15% of `signals`."},
    {KEY(validation_samples, KEY_INTEGER, SCOPE_PROBLEM), .fallback = "1000", RANGE(1, 1e7),
     .replaced_by = "validation_signals", .sized_by = "signals",
     .help =
         "Samples that choose between parameters and between trials. By default at most 15% of `signals`."},

    {KEY(layers, KEY_INTEGER, SCOPE_MODEL), .fallback = "16", RANGE(1, 10000),
     .help = "Layers, or iterations."},
    {KEY(tied, KEY_FLAG, SCOPE_MODEL), .fallback = "false",
     .help = "Whether the layers share their matrices."},
    {KEY(lambda, KEY_REAL, SCOPE_MODEL), .fallback = "0.4", RANGE(0, 1e6),
     .help = "Thresholds start at lambda / L from the ISTA start, and in proportion to lambda in fast."},
    {KEY(lambda_decay, KEY_REAL, SCOPE_MODEL), .fallback = "1", RANGE(0, 1),
     .help = "The factor by which lambda falls at each iteration."},
    {KEY(thresholds, KEY_CHOICE, SCOPE_MODEL), .fallback = "learned",
     WORDS("learned", "per-coordinate", "fixed"),
     .help = "One learned threshold a layer, one for each entry of x, or none learned."},
    {KEY(p_schedule, KEY_LIST, SCOPE_MODEL), RANGE(0, 100),
     .help = "The percentage of entries that each layer may spare; the last repeats. A list of lists is an "
             "axis."},
    {KEY(p_step, KEY_REAL, SCOPE_MODEL), .fallback = "1.2", RANGE(0, 100), .replaced_by = "p_schedule",
     .help = "Layer k spares min(p_step k, p_max) percent of the entries."},
    {KEY(p_max, KEY_REAL, SCOPE_MODEL), .fallback = "13", RANGE(0, 100), .replaced_by = "p_schedule",
     .help = "The most that a layer spares, in percent."},
    {KEY(c1, KEY_REAL, SCOPE_MODEL), .default_note = "3.5 / n", .default_for = default_c1, RANGE(0, 1000),
     .help = "Scales the threshold."},
    {KEY(c2, KEY_REAL, SCOPE_MODEL), .default_note = "2 / n", .default_for = default_c2, RANGE(0, 1000),
     .help = "Scales the momentum."},
    {KEY(c3, KEY_REAL, SCOPE_MODEL), .fallback = "0.02", RANGE(0, 1000),
     .help = "Scales the share that is spared."},
    {KEY(sparsity, KEY_INTEGER, SCOPE_MODEL), .default_note = "by problem", .default_for = default_sparsity,
     RANGE(1, 1e6),
     .help = "The most non-zeros in a result. By default 3.5 deviations above the mean count in training "
             "signals; for a classifier each of 1, 2, 5, 10, 20 and 50, up to a third of the samples."},
    {KEY(inner_step, KEY_CHOICE, SCOPE_MODEL), .fallback = "full", WORDS("full", "newton", "gradient"),
     .help = "What an iteration does on the widened support: minimise, or take one such step. A classifier's "
             "default is gradient."},
    {KEY(debias, KEY_FLAG, SCOPE_MODEL), .fallback = "true",
     .help = "Whether each iteration minimises again on the entries that it keeps."},
    {KEY(ridge, KEY_REAL, SCOPE_MODEL), .default_note = "[0.001, 0.01, 0.1]", RANGE(0, 1e6),
     .help = "A classifier's l2 penalty, on standardised features."},

    {KEY(steps, KEY_INTEGER, SCOPE_MODEL), RANGE(0, 2e9), .default_note = "by recipe",
     .help = "Training steps: exactly this many in end-to-end, at most this many otherwise."},
    {KEY(batch, KEY_INTEGER, SCOPE_MODEL), .fallback = "64", RANGE(1, 1e6),
     .help = "Samples a step, over all of the trial's ranks."},
    {KEY(learning_rate, KEY_REAL, SCOPE_MODEL), RANGE(0, 1e30), .default_note = "by recipe",
     .help = "Adam's rate in the recipe's first stage; later stages keep their proportion to it."},
    {KEY(loss, KEY_CHOICE, SCOPE_MODEL), .fallback = "last", WORDS("last", "all-layers"),
     .help = "Which layers' errors count in training."},
    {KEY(train_samples, KEY_INTEGER, SCOPE_MODEL), RANGE(1, 1e8),
     .help = "The size of a fixed training set. Absent: fresh samples every step, or all that `signals` has "
             "left."},
    {KEY(patience, KEY_INTEGER, SCOPE_MODEL), .fallback = "4000", RANGE(1, 2e9),
     .help = "A stage of layerwise ends after this many steps without a better validation score."},
    {KEY(coupling_noise, KEY_REAL, SCOPE_MODEL), RANGE(0, 100),
     .help = "Adds noise of this deviation over sqrt(n) to W2 at the start, and records the coupling gap."},

    {KEY(samples_in, KEY_CHOICE, SCOPE_EXECUTION), WORDS("rows", "columns"),
     .help = "Where the samples are in a square file. In any other the shape decides."},
    {KEY(ranks_per_trial, KEY_INTEGER, SCOPE_EXECUTION), .fallback = "auto", RANGE(1, 1e6), WORDS("auto"),
     .help = "How many ranks train one network together."},
    {KEY(keep_weights, KEY_CHOICE, SCOPE_EXECUTION), .fallback = "all", WORDS("all", "best", "none"),
     .help = "Whose weights the file keeps; best is the best trial of each problem."},
    {KEY(checkpoint_every, KEY_DURATION, SCOPE_EXECUTION), .fallback = "5m",
     .help = "The time between a running trial's checkpoints."},
};

const int key_count = COUNT(keys);

const Key *key_find(const char *name) {
    for (int i = 0; i < key_count; i++)
        if (names_match(name, keys[i].name))
            return &keys[i];
    return NULL;
}

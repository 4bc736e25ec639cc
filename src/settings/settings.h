/* The effective settings of one trial. keys.c says what each member means. */
#ifndef SETTINGS_SETTINGS_H
#define SETTINGS_SETTINGS_H

#include <stdbool.h>

/* A key that does not apply to a trial, or was left out and has no default, is UNSET, NaN or NULL. */
enum { UNSET = -1 };

enum { THRESHOLDS_LEARNED, THRESHOLDS_PER_COORDINATE, THRESHOLDS_FIXED };
enum { LOSS_LAST, LOSS_ALL_LAYERS };
enum { KEEP_ALL, KEEP_BEST, KEEP_NONE };
enum { RANKS_AUTO = 0 };
enum { SAMPLES_IN_ROWS, SAMPLES_IN_COLUMNS };
enum { SET_TRAINING, SET_VALIDATION, SET_TEST, SET_COUNT };

/* Values that file_value.h unpacks. */
typedef struct SampleFiles {
    const char *signals, *measurements;
} SampleFiles;

typedef struct Settings {
    const char *method, *recipe;

    const char *matrix;
    SampleFiles files[SET_COUNT];
    int m, n;
    double density, snr_db, condition, link_a, link_b;
    const char *data, *labels;
    int samples, features, informative;
    double correlation;
    int folds;
    int seed, test_samples, validation_samples;

    int layers, tied;
    double lambda, lambda_decay;
    int thresholds;
    const char *p_schedule; /* JSON */
    double p_step, p_max;
    double c1, c2, c3;
    int sparsity, inner_step, debias;
    double ridge;

    int steps, batch;
    double learning_rate;
    int loss, train_samples, patience;
    double coupling_noise;

    int samples_in, ranks_per_trial, keep_weights;
    double checkpoint_every;
} Settings;

/* Of a trial's settings. The other task is recovery. */
static inline bool settings_classify(const Settings *settings) {
    return settings->folds > 0;
}

/* A batch cannot be larger than a fixed training set. */
static inline int settings_batch(const Settings *settings) {
    return settings->train_samples > 0 && settings->train_samples < settings->batch ? settings->train_samples
                                                                                    : settings->batch;
}

/* The default sparsity, from the mean and variance of the signals' counts of non-zeros. */
int settings_ample_sparsity(const Settings *settings, double mean, double variance);

/* Lists of keys, with which methods say what they read. */
#define FILE_KEYS \
    "matrix signals measurements validation_signals validation_measurements test_signals test_measurements "
#define PROBLEM_KEYS \
    FILE_KEYS "m n density snr_db condition link_a link_b seed test_samples validation_samples "
#define CLASS_DATA_KEYS "data labels samples features informative correlation folds "
#define CLASS_PROBLEM_KEYS CLASS_DATA_KEYS "seed test_samples "
#define SELECTION_KEYS "p_schedule p_step p_max "
#define GREEDY_KEYS "sparsity inner_step debias "
#define TRAINING_KEYS "recipe steps batch learning_rate loss train_samples patience "

#endif

#include "study/scores.h"

#include "base/clock.h"
#include "base/median.h"
#include "problem/sampler.h"

typedef struct Scoring {
    Pass pass;
    bool (*go_on)(void *context);
    void *context;
    double forward_seconds;
} Scoring;

/* Sums the errors by layer if there is room for them, and gives each sample's last. False if told to stop. */
static bool run_samples(Scoring *scoring, Samples samples, double *by_layer, double *each) {
    int layers = scoring->pass.network->layers;
    for (int done = 0; done < samples.y.rows; done += EVALUATION_SAMPLES) {
        pass_begin(&scoring->pass,
                   samples_slice(samples, done, MIN(EVALUATION_SAMPLES, samples.y.rows - done)));
        for (int k = 0; k < layers; k++) {
            double start = clock_core_seconds();
            pass_forward(&scoring->pass, k);
            scoring->forward_seconds += clock_core_seconds() - start;
            if (by_layer)
                by_layer[k] += pass_error(&scoring->pass, k + 1, NULL);
            if (!scoring->go_on(scoring->context))
                return false;
        }
        pass_error(&scoring->pass, layers, each + done);
    }
    return true;
}

/* Of the samples' own NMSEs; a signal that is all zero has none. Overwrites the errors. */
static double median_db(const Sensing *sensing, Matrix x, double *errors) {
    int count = 0;
    for (int b = 0; b < x.rows; b++) {
        double energy = samples_energy(sensing, matrix_slice(x, b, 1));
        if (energy > 0)
            errors[count++] = errors[b] / energy;
    }
    return decibels(median_of(errors, count));
}

uf_status scores_measure(Scores *scores, const Network *network, const Problem *problem,
                         bool (*go_on)(void *context), void *context, uf_error *error) {
    Samples validation = problem->validation, test = problem->test;
    int most = MAX(validation.y.rows, test.y.rows);
    Scoring scoring = {.go_on = go_on, .context = context};
    double *each = ARENA_NEW(&scores->arena, double, most), sum = 0;
    scores->by_layer = ARENA_NEW(&scores->arena, double, network->layers);
    pass_open(&scoring.pass, &scores->arena, network, MIN(most, EVALUATION_SAMPLES), false);
    if (scores->arena.failed)
        return OUT_OF_MEMORY(error);

    if (!run_samples(&scoring, validation, NULL, each))
        return UF_STOPPED;
    for (int b = 0; b < validation.y.rows; b++)
        sum += each[b];
    scores->validation_db = decibels(sum / samples_energy(&problem->sensing, validation.x));

    if (!run_samples(&scoring, test, scores->by_layer, each))
        return UF_STOPPED;
    double energy = samples_energy(&problem->sensing, test.x);
    for (int k = 0; k < network->layers; k++)
        scores->by_layer[k] = decibels(scores->by_layer[k] / energy);
    scores->test_db = scores->by_layer[network->layers - 1];
    scores->median_db = median_db(&problem->sensing, test.x, each);
    scores->signal_seconds = scoring.forward_seconds / (validation.y.rows + test.y.rows);
    return UF_OK;
}

/* Tries every knee: a line through the layers before it, and the mean of those from it on. Running sums make
 * that linear in the depth. A floor needs three layers, and must lie where the line has got to. */
Convergence convergence_fit(const double *by_layer, int layers) {
    enum { LEAST_LAYERS = 3 };
    Convergence best = {NAN, NAN};
    double total = 0, sum = 0, moment = 0, most_explained = -INFINITY;
    for (int k = 0; k < layers; k++)
        total += by_layer[k];
    for (int knee = 1; knee <= layers; knee++) {
        sum += by_layer[knee - 1];
        moment += (knee - 1) * by_layer[knee - 1];
        int flat = layers - knee;
        if (knee < LEAST_LAYERS || (flat > 0 && flat < LEAST_LAYERS))
            continue;
        double centre = (knee - 1) / 2.0, spread = knee * ((double)knee * knee - 1) / 12;
        double slope = (moment - centre * sum) / spread, floor = flat ? (total - sum) / flat : NAN;
        double explained = sum * sum / knee + slope * slope * spread + (flat ? flat * floor * floor : 0);
        bool joins = !flat || floor >= sum / knee + slope * (knee - centre);
        if (joins && explained > most_explained) {
            most_explained = explained;
            best = (Convergence){-slope, floor};
        }
    }
    return best;
}

void scores_record(const Scores *scores, const Network *network, bool diverged, Record *row) {
    double blank = diverged ? NAN : 0;
    Convergence convergence = convergence_fit(scores->by_layer, network->layers);
    record_real(row, "nmse_db", scores->test_db + blank);
    record_real(row, "val_nmse_db", scores->validation_db + blank);
    record_real(row, "median_nmse_db", scores->median_db + blank);
    record_real(row, "rate_db", convergence.rate + blank);
    record_real(row, "floor_db", convergence.floor + blank);
    record_real(row, "signal_seconds", scores->signal_seconds + blank);
    double *by_layer = record_array(row, "nmse_by_layer", FIELD_FLOAT64, VECTOR(network->layers));
    double *theta = record_array(row, "theta", FIELD_FLOAT64, VECTOR(network->layers));
    for (int k = 0; by_layer && theta && k < network->layers; k++) {
        by_layer[k] = scores->by_layer[k] + blank;
        theta[k] = network_threshold(network, k) + blank;
    }
}

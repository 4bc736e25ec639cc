#include "train/trainer.h"

#include <string.h>

static void learner_open(Learner *learner, Trainer *trainer, Network *network) {
    learner->network = network;
    learner->best = ARENA_NEW(&trainer->arena, float, network->learned_end);
    pass_open(&learner->training, &trainer->arena, network, trainer->feed.samples.y.rows, true);
    pass_open(&learner->evaluation, &trainer->arena, network,
              MIN(EVALUATION_SAMPLES, trainer->problem->validation.y.rows), false);
    optimiser_open(&learner->optimiser, &trainer->arena, network, trainer->group);
}

uf_status trainer_open(Trainer *trainer, Network *network, const Problem *problem, const Recipe *recipe,
                       Group group, uf_error *error) {
    *trainer = (Trainer){.problem = problem, .recipe = recipe, .group = group};
    trainer->feed = feed_new(&trainer->arena, problem, &network->settings, group);
    trainer->errors = ARENA_NEW(&trainer->arena, double, network->layers);
    trainer->history = history_new(&trainer->arena, network->layers);
    learner_open(&trainer->network_learner, trainer, network);
    Stage first;
    if (recipe->next_stage(network, (Course){0}, &first) && first.sketch) {
        Settings settings = network->settings;
        if (settings.thresholds == THRESHOLDS_PER_COORDINATE) /* too many to learn at the sketch's rate */
            settings.thresholds = THRESHOLDS_LEARNED;
        network_open(&trainer->sketch, &trainer->arena, network->method->sketch, &settings, network->sensing,
                     network->rank, network->kernels);
        learner_open(&trainer->sketch_learner, trainer, &trainer->sketch);
    }
    uf_status status = group_agree_on_memory(group, &trainer->arena, error);
    if (!status && trainer->sketch.method)
        network_start(&trainer->sketch, &problem->analysis);
    return status;
}

void trainer_close(Trainer *trainer) {
    arena_free(&trainer->arena);
}

double trainer_bytes(const Network *network, int ranks) {
    const Settings *settings = &network->settings;
    int samples = settings_batch(settings) / ranks + 1;
    double passes = pass_bytes(network, samples, true) + pass_bytes(network, EVALUATION_SAMPLES, false);
    return sizeof(float) * (3.0 * (double)network->learned_end +
                            (double)samples * (settings->m + settings->n) + MAX(settings->train_samples, 0)) +
           2 * passes;
}

static Learner *current_learner(Trainer *trainer) {
    return trainer->progress.stage.sketch ? &trainer->sketch_learner : &trainer->network_learner;
}

static int first_scored_layer(Trainer *trainer) {
    return current_learner(trainer)->network->settings.loss == LOSS_ALL_LAYERS
               ? 0
               : trainer->progress.stage.depth - 1;
}

/* Fills trainer->errors with the sums over the group of each rank's samples. */
static void measure_errors(Trainer *trainer, Pass *pass, Samples samples) {
    int depth = trainer->progress.stage.depth, first_scored = first_scored_layer(trainer);
    memset(trainer->errors, 0, sizeof(double) * depth);
    pass_evaluate(pass, samples, first_scored, depth, trainer->errors);
    group_sum(trainer->group, trainer->errors + first_scored, depth - first_scored);
}

/* Records the state of training, and returns the validation score: the mean over the scored layers, in dB. */
static double validate(Trainer *trainer) {
    Learner *learner = current_learner(trainer);
    Samples validation = trainer->problem->validation;
    int depth = trainer->progress.stage.depth, first_scored = first_scored_layer(trainer);
    HistoryEntry entry = {.step = trainer->progress.course.steps, .depth = depth};

    Samples batch = feed_batch(&trainer->feed, entry.step);
    measure_errors(trainer, &learner->evaluation, batch);
    entry.train_error = trainer->errors[depth - 1] / trainer->feed.batch;
    entry.train_energy = samples_energy(&trainer->problem->sensing, batch.x) / trainer->feed.batch;
    group_sum(trainer->group, &entry.train_energy, 1);

    Slice own = group_slice(trainer->group, trainer->group.rank, validation.y.rows, TILE_ROWS);
    measure_errors(trainer, &learner->evaluation, samples_slice(validation, (int)own.first, (int)own.count));
    entry.validation_error = trainer->errors[depth - 1] / validation.y.rows;
    const History *history = trainer->history;
    if (history->count == 0 || history->entries[history->count - 1].step < entry.step)
        history_add(trainer->history, entry, learner->network);

    double score = 0;
    for (int k = first_scored; k < depth; k++)
        score += decibels(trainer->errors[k]) / (depth - first_scored);
    group_broadcast(trainer->group, &score, sizeof score); /* logarithms may differ between machines */
    return isnan(score) ? INFINITY : score;
}

static void note_best(Trainer *trainer, double score) {
    Progress *progress = &trainer->progress;
    Learner *learner = current_learner(trainer);
    progress->best_score = score;
    progress->best_step = progress->stage_step;
    if (progress->stage.keep_best)
        memcpy(learner->best, learner->network->values,
               sizeof(float) * stage_extent(&progress->stage, learner->network));
}

/* Ranks on different processors round differently when they start a network. */
static void synchronise(Trainer *trainer, Network *network) {
    group_broadcast(trainer->group, network->values, sizeof(float) * network->size);
}

static void end_stage(Trainer *trainer) {
    Progress *progress = &trainer->progress;
    Learner *learner = current_learner(trainer);
    if (progress->stage.keep_best) {
        memcpy(learner->network->values, learner->best,
               sizeof(float) * stage_extent(&progress->stage, learner->network));
        network_prepare(learner->network);
    }
    int steps_kept = progress->stage.keep_best ? progress->best_step : progress->stage_step;
    if (steps_kept > 0 && stage_extent(&progress->stage, learner->network) > learner->network->scalars_end)
        progress->matrices_trained = true;
    if (progress->stage.sketch) {
        Network *network = trainer->network_learner.network;
        network->method->adopt(network, &trainer->sketch, &trainer->problem->analysis);
        network_derive(network);
        synchronise(trainer, network);
    }
    progress->course.stages++;
    progress->course.gain_db = progress->first_score - progress->best_score;
}

/* Enters the next stage that has a step to take, or finishes. */
static void begin_stage(Trainer *trainer) {
    Progress *progress = &trainer->progress;
    while (
        trainer->recipe->next_stage(trainer->network_learner.network, progress->course, &progress->stage)) {
        progress->stage_step = 0;
        progress->first_score = validate(trainer);
        note_best(trainer, progress->first_score);
        if (progress->stage.steps > 0)
            return;
        end_stage(trainer);
    }
    progress->finished = true;
}

void trainer_begin(Trainer *trainer) {
    synchronise(trainer, trainer->sketch.method ? &trainer->sketch : trainer->network_learner.network);
    begin_stage(trainer);
}

/* d loss / d (the summed error after layer k) */
static float error_weight(Trainer *trainer, int k) {
    const double exact = 1e-20; /* keeps the logarithm of a perfect batch finite */
    const Stage *stage = &trainer->progress.stage;
    int first_scored = first_scored_layer(trainer);
    double scale = stage->logarithmic ? trainer->errors[k] + exact : trainer->feed.batch;
    return k < first_scored ? 0 : (float)(1 / (scale * (stage->depth - first_scored)));
}

/* Returns false, having changed nothing, if the loss is not finite. */
static bool descend(Trainer *trainer) {
    const Stage *stage = &trainer->progress.stage;
    Learner *learner = current_learner(trainer);
    Samples batch = feed_batch(&trainer->feed, trainer->progress.course.steps);
    measure_errors(trainer, &learner->training, batch);
    if (!isfinite(trainer->errors[stage->depth - 1]))
        return false;
    optimiser_begin_step(&learner->optimiser, stage, trainer->progress.stage_step);
    for (int k = 0; k < stage->depth; k++)
        pass_seed(&learner->training, k + 1, error_weight(trainer, k));
    for (int k = stage->depth - 1; k >= stage->first_layer; k--) {
        pass_backward(&learner->training, k, &learner->optimiser.gradients);
        optimiser_after_layer(&learner->optimiser, k);
    }
    optimiser_end_step(&learner->optimiser);
    return true;
}

void trainer_step(Trainer *trainer) {
    Progress *progress = &trainer->progress;
    const Stage *stage = &progress->stage;
    bool over = !descend(trainer);
    if (over && !stage->keep_best) {
        progress->diverged = progress->finished = true;
        return;
    }
    if (!over) {
        progress->course.steps++;
        over = ++progress->stage_step == stage->steps;
        if (over || progress->stage_step % stage->validate_every == 0) {
            double score = validate(trainer);
            if (score < progress->best_score)
                note_best(trainer, score);
            over = over || (stage->patience && progress->stage_step - progress->best_step >= stage->patience);
        }
    }
    if (over) {
        end_stage(trainer);
        begin_stage(trainer);
    }
}

typedef struct Region {
    const char *name;
    void *data;
    size_t bytes;
} Region;

enum { REGIONS = 6 };

/* All that a step depends on. What the later regions are depends on the first. */
static void list_state(Trainer *trainer, Region regions[REGIONS]) {
    const Stage *stage = &trainer->progress.stage;
    Learner *learner = current_learner(trainer);
    size_t moving = sizeof(float) * stage_extent(stage, learner->network);
    regions[0] = (Region){"progress", &trainer->progress, sizeof trainer->progress};
    regions[1] = (Region){"history", trainer->history, history_bytes(learner->network->layers)};
    regions[2] = (Region){"values", learner->network->values, sizeof(float) * learner->network->size};
    regions[3] = (Region){"mean", learner->optimiser.mean, moving};
    regions[4] = (Region){"square", learner->optimiser.square, moving};
    regions[5] = (Region){"best", learner->best, stage->keep_best ? moving : 0};
}

void trainer_checkpoint(Trainer *trainer, Record *checkpoint) {
    Region regions[REGIONS];
    optimiser_gather(&current_learner(trainer)->optimiser);
    list_state(trainer, regions);
    for (int i = 0; i < REGIONS; i++)
        record_link(checkpoint, regions[i].name, FIELD_BYTES, SCALAR, regions[i].data, regions[i].bytes);
}

static bool fits(const Record *checkpoint, Region region) {
    const Field *field = record_find(checkpoint, region.name);
    return field && field->bytes == region.bytes;
}

static void restore(Group group, const Record *checkpoint, Region region) {
    if (group.rank == 0)
        memcpy(region.data, record_find(checkpoint, region.name)->data, region.bytes);
    group_broadcast(group, region.data, region.bytes);
}

bool trainer_resume(Trainer *trainer, const Record *checkpoint) {
    Region regions[REGIONS];
    list_state(trainer, regions);
    bool leader = trainer->group.rank == 0, usable = !leader || fits(checkpoint, regions[0]);
    if (group_max(trainer->group, !usable))
        return false;
    restore(trainer->group, checkpoint, regions[0]);
    list_state(trainer, regions);
    for (int i = 1; leader && i < REGIONS; i++)
        usable = usable && fits(checkpoint, regions[i]);
    if (group_max(trainer->group, !usable)) {
        trainer->progress = (Progress){0};
        return false;
    }
    for (int i = 1; i < REGIONS; i++)
        restore(trainer->group, checkpoint, regions[i]);
    return true;
}

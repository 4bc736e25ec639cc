#include "study/network_trial.h"

#include "base/clock.h"
#include "methods/registry.h"
#include "network/storage.h"
#include "store/inventory.h"
#include "store/piece.h"
#include "study/scores.h"
#include "train/trainer.h"

/* Far worse than answering zero. */
static const double DIVERGED_DB = 20;

static Path checkpoint_path(const TrialRun *run) {
    return store_piece(run->worker->store, PIECE_CHECKPOINT, run->trial->id.text);
}

static bool resume(TrialRun *run, Trainer *trainer) {
    Path path = checkpoint_path(run);
    Record checkpoint = {0};
    uf_error error;
    bool found = run->group.rank == 0 && path_exists(&path) &&
                 !inventory_read_piece(&path, &checkpoint, 1, run->worker->notify, &error);
    bool resumed = group_max(run->group, found) && trainer_resume(trainer, &checkpoint);
    if (resumed)
        run->earlier_seconds = record_get_number(&checkpoint, "seconds");
    if (found) {
        if (resumed)
            error_format(&error, "trial %s continues from step %ld", run->trial->id.text,
                         (long)trainer->progress.course.steps);
        else
            error_format(&error, "%s is from another version of unfold; the trial starts again", path.text);
        run->worker->notify(error.message);
    }
    record_free(&checkpoint);
    return resumed;
}

static uf_status save_checkpoint(const TrialRun *run, Trainer *trainer, uf_error *error) {
    Record checkpoint = {0};
    trainer_checkpoint(trainer, &checkpoint);
    record_real(&checkpoint, "seconds", run->earlier_seconds + clock_seconds() - run->started);
    uf_status status =
        run->group.rank == 0 ? piece_write(checkpoint_path(run).text, &checkpoint, 1, true, error) : UF_OK;
    record_free(&checkpoint);
    return group_agree(run->group, status, error);
}

static Outcome take_steps(TrialRun *run, Trainer *trainer, uf_error *error) {
    enum { GO_ON, SAVE, SAVE_AND_STOP };
    if (!resume(run, trainer))
        trainer_begin(trainer);
    for (double saved = clock_seconds(); !trainer->progress.finished;) {
        trainer_step(trainer);
        int wish = clock_seconds() - saved >= run->trial->settings.checkpoint_every ? SAVE : GO_ON;
        wish = group_max(run->group, run->worker->poll(run->worker->context) ? SAVE_AND_STOP : wish);
        if (wish == GO_ON || trainer->progress.finished)
            continue;
        if (save_checkpoint(run, trainer, error))
            return OUTCOME_UNSAVED;
        if (wish == SAVE_AND_STOP)
            return OUTCOME_STOPPED;
        saved = clock_seconds();
    }
    return trainer->progress.diverged ? OUTCOME_DIVERGED : OUTCOME_DONE;
}

static Outcome train(TrialRun *run, Network *network, Progress *progress, uf_error *error) {
    Trainer trainer;
    Outcome outcome = OUTCOME_FAILED;
    if (!trainer_open(&trainer, network, run->problem, recipe_find(network->settings.recipe), run->group,
                      error)) {
        outcome = take_steps(run, &trainer, error);
        history_export(trainer.history, run->problem, &run->records[TRIAL_GROUP]);
        *progress = trainer.progress;
    }
    trainer_close(&trainer);
    return outcome;
}

/* What is scored is what the file will hold: converting to the user's units and back may round. */
static uf_status store_network(Network *network, Record *group, uf_error *error) {
    network_export(network, group);
    if (network->method->describe)
        network->method->describe(network, group);
    if (group->arena.failed)
        return OUT_OF_MEMORY(error);
    const Sensing *sensing = network->sensing;
    return sensing->x_scale == 1 && sensing->y_scale == 1 && !sensing->unit
               ? UF_OK
               : network_import(network, group, error);
}

/* A trained network's scoring is short beside what stopping in it would lose. */
static bool keep_scoring(void *context) {
    const TrialRun *run = context;
    return !run->worker->poll(run->worker->context) || trial_is_trained(run->trial);
}

static Outcome finish(TrialRun *run, Network *network, Progress progress, uf_error *text) {
    Record *row = &run->records[TRIAL_ROW];
    Scores scores = {0};
    uf_status status = store_network(network, &run->records[TRIAL_GROUP], text);
    if (!status)
        status = scores_measure(&scores, network, run->problem, keep_scoring, run, text);
    bool diverged =
        progress.diverged || !(scores.validation_db < DIVERGED_DB) || !(scores.test_db < INFINITY);
    if (!status) {
        scores_record(&scores, network, diverged, row);
        record_integer(row, "parameters", (int64_t)network_parameter_count(network));
        record_integer(row, "steps_taken", progress.course.steps);
        record_integer(row, "matrices_trained", progress.matrices_trained);
        error_format(text, diverged ? "diverged" : "%.1f dB", scores.test_db);
    }
    arena_free(&scores.arena);
    return status == UF_STOPPED ? OUTCOME_STOPPED
           : status             ? OUTCOME_FAILED
           : diverged           ? OUTCOME_DIVERGED
                                : OUTCOME_DONE;
}

Outcome network_trial_run(TrialRun *run, uf_error *text) {
    const Problem *problem = run->problem;
    Arena arena = {0};
    Network network;
    Progress progress = {0};
    network_open(&network, &arena, method_find(run->trial->settings.method), &run->trial->settings,
                 &problem->sensing, problem->analysis.rank, problem->kernels);
    Outcome outcome = group_agree_on_memory(run->group, &arena, text) ? OUTCOME_FAILED : OUTCOME_DONE;
    if (outcome == OUTCOME_DONE)
        network_start(&network, &problem->analysis);
    if (outcome == OUTCOME_DONE && trial_is_trained(run->trial))
        outcome = train(run, &network, &progress, text);
    if (outcome <= OUTCOME_DIVERGED && run->group.rank == 0)
        outcome = finish(run, &network, progress, text);
    arena_free(&arena);
    return outcome;
}

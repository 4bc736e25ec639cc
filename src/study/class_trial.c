#include "study/class_trial.h"

#include "classify/methods.h"

static void record_scores(const ClassifyOutcome *outcome, Record *row) {
    record_real(row, "cv_accuracy", outcome->cv.accuracy);
    record_real(row, "cv_auc", outcome->cv.auc);
    record_real(row, "cv_loss", outcome->cv.loss);
    record_integer(row, "selected", outcome->model.weights.count);
    record_real(row, "l1_penalty", outcome->penalty);
}

static uf_status record_recovery(const Synthetic *synthetic, const LinearModel *model, Record *row,
                                 uf_error *error) {
    Recovery recovery;
    uf_status status = synthetic_assess(synthetic, model, &recovery, error);
    if (status)
        return status;
    record_real(row, "estimation_error", recovery.estimation_error);
    record_real(row, "support_recovery", recovery.support_recovery);
    record_real(row, "test_accuracy", recovery.test.accuracy);
    record_real(row, "test_auc", recovery.test.auc);
    record_real(row, "test_loss", recovery.test.loss);
    return UF_OK;
}

static void record_group(const ClassifyOutcome *outcome, const Settings *settings, Record *group) {
    Shape selected = VECTOR(outcome->model.weights.count);
    weights_record(&outcome->model.weights, "features", "coefficients", group);
    record_copy(group, "standardised", FIELD_FLOAT64, selected, outcome->standardised);
    record_copy(group, "frequency", FIELD_FLOAT64, selected, outcome->frequency);
    record_real(group, "intercept", outcome->model.intercept);
    record_copy(group, "margins", FIELD_FLOAT64, VECTOR(settings->samples), outcome->candidate.margins);
    record_copy(group, "inner_loss", FIELD_FLOAT64, VECTOR(settings->folds), outcome->candidate.inner_loss);
}

Outcome class_trial_run(TrialRun *run, uf_error *text) {
    const Settings *settings = &run->trial->settings;
    ClassifySettings wanted = classify_settings_of(settings);
    Record *row = &run->records[TRIAL_ROW], *group = &run->records[TRIAL_GROUP];
    ClassifyOutcome outcome;
    if (classifier_run(run->class_problem->classifier, &wanted, &group->arena, &outcome, text))
        return OUTCOME_FAILED;
    record_scores(&outcome, row);
    record_group(&outcome, settings, group);
    if (!settings->data && record_recovery(&run->class_problem->synthetic, &outcome.model, row, text))
        return OUTCOME_FAILED;
    error_format(text, "loss %.3f", outcome.cv.loss);
    return OUTCOME_DONE;
}

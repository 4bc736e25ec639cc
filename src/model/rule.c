#include "model/rule.h"

#include "greedy/point.h"

#include <math.h>

static bool unpack(Rule *rule) {
    Record *trial = &rule->trial;
    size_t count = record_count(trial, "features");
    const int64_t *features = record_data(trial, "features", FIELD_INT64, VECTOR(count));
    const double *coefficients = record_data(trial, "coefficients", FIELD_FLOAT64, VECTOR(count));
    rule->standardised = record_data(trial, "standardised", FIELD_FLOAT64, VECTOR(count));
    rule->frequency = record_data(trial, "frequency", FIELD_FLOAT64, VECTOR(count));
    rule->features = record_count(&rule->problem, "feature_names");
    rule->feature_names = record_texts(&rule->problem, "feature_names", rule->features);
    rule->classes = record_texts(&rule->problem, "classes", 2);
    rule->model = (LinearModel){point_new(&trial->arena, (int)count), record_get_number(trial, "intercept")};
    if (!features || !coefficients || !rule->standardised || !rule->frequency || !rule->feature_names ||
        !rule->classes || isnan(rule->model.intercept) || trial->arena.failed)
        return false;
    uf_sparse *weights = &rule->model.weights;
    for (size_t k = 0; k < count && (size_t)features[k] < rule->features; k++, weights->count++) {
        weights->index[k] = (int)features[k];
        weights->value[k] = coefficients[k];
    }
    return (size_t)weights->count == count;
}

uf_status rule_read(Rule *rule, const StudyFile *file, const char *problem, const char *trial,
                    uf_error *error) {
    *rule = (Rule){0};
    uf_status status = study_file_read(file, "problems", problem, NULL, &rule->problem, error);
    if (status || (status = study_file_read(file, "trials", trial, NULL, &rule->trial, error)) ||
        unpack(rule))
        return status;
    return rule->problem.arena.failed || rule->trial.arena.failed ? OUT_OF_MEMORY(error)
                                                                  : study_file_damaged(file, "trials", error);
}

void rule_free(Rule *rule) {
    record_free(&rule->problem);
    record_free(&rule->trial);
}

#include "model/matching.h"

#include "greedy/point.h"

#include <stdlib.h>
#include <string.h>

/* "names", libsvm's "indices", or "positions". */
static bool is_named_by(const Rule *rule, const char *naming) {
    return strcmp(record_get_text(&rule->problem, "@naming"), naming) == 0;
}

static size_t occurrences(const char **names, size_t count, const char *name) {
    size_t found = 0;
    for (size_t j = 0; j < count; j++)
        found += strcmp(names[j], name) == 0;
    return found;
}

/* How many of the rule's features have their names along the axis. */
static int names_found(const Rule *rule, const Array *array, ArrayAxis axis) {
    const char **names = is_named_by(rule, "names") ? feature_names(array, axis) : NULL;
    const uf_sparse *weights = &rule->model.weights;
    int found = 0;
    for (int k = 0; names && k < weights->count; k++)
        found += occurrences(names, array_length(array, axis), rule->feature_names[weights->index[k]]) > 0;
    return found;
}

static uf_status orient(const Rule *rule, Cohort *cohort, ArrayAxis stated, uf_error *error) {
    const Array *array = &cohort->array;
    int rows = names_found(rule, array, AXIS_ROWS), columns = names_found(rule, array, AXIS_COLUMNS);
    cohort->axis = columns > rows ? AXIS_COLUMNS : AXIS_ROWS;
    if (rows != columns || array->format == FORMAT_LIBSVM)
        return UF_OK;
    uf_status status =
        array_settle_axis(array, rule->features, stated, SAMPLES_IN_OPTION_ADVICE, &cohort->axis, error);
    if (status && array->rows != rule->features && is_named_by(rule, "names") &&
        rule->model.weights.count > 0)
        error_format(error, "%s, or else names such as '%.60s'", error->message,
                     rule->feature_names[rule->model.weights.index[0]]);
    return status;
}

/* Features that share a name are paired in their order. */
static uf_status find_by_name(const Rule *rule, int feature, const Cohort *cohort, long *place,
                              uf_error *error) {
    const Array *array = &cohort->array;
    const char **names = feature_names(array, cohort->axis), *name = rule->feature_names[feature];
    size_t here = occurrences(names, array_length(array, cohort->axis), name);
    size_t trained = occurrences(rule->feature_names, rule->features, name);
    if (here == 0)
        return BAD_INPUT(error, "%s lacks the feature '%.80s', which the model uses", array->name, name);
    if (here != trained)
        return BAD_INPUT(
            error,
            "%s has %zu features named '%.80s', and the training data had %zu, so they cannot be paired",
            array->name, here, name, trained);
    *place = -1;
    for (size_t left = occurrences(rule->feature_names, feature + 1, name); left > 0;)
        left -= strcmp(names[++*place], name) == 0;
    return UF_OK;
}

uf_status rule_match(const Rule *rule, Cohort *cohort, ArrayAxis stated, Matching *matching,
                     uf_error *error) {
    const Array *array = &cohort->array;
    const uf_sparse *weights = &rule->model.weights;
    uf_status status = orient(rule, cohort, stated, error);
    if (status)
        return status;
    bool by_name = is_named_by(rule, "names") && feature_names(array, cohort->axis);
    bool by_index = is_named_by(rule, "indices") && array->format == FORMAT_LIBSVM;
    long length = (long)array_length(array, cohort->axis);
    if (!by_name && !by_index && (size_t)length > rule->features)
        return BAD_INPUT(error, "%s has %ld features, but the model was fitted to %zu", array->name, length,
                         rule->features);
    *matching = (Matching){{point_new(&cohort->arena, weights->count), rule->model.intercept},
                           is_named_by(rule, "names") && !by_name};
    if (cohort->arena.failed)
        return OUT_OF_MEMORY(error);
    uf_sparse *matched = &matching->model.weights;
    for (int k = 0; k < weights->count; k++) {
        long place = weights->index[k];
        if (by_name && (status = find_by_name(rule, weights->index[k], cohort, &place, error)))
            return status;
        if (by_index)
            place = strtol(rule->feature_names[place], NULL, 10) - array->first_index;
        if (place >= 0 && place < length) { /* what a libsvm file leaves out is zero */
            matched->index[matched->count] = (int)place;
            matched->value[matched->count++] = weights->value[k];
        }
    }
    return UF_OK;
}

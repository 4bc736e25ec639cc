#include "problem/class_problem.h"

#include "base/error.h"
#include "base/text.h"
#include "classify/folds.h"
#include "io/cohort.h"
#include "problem/data_file.h"
#include "settings/file_value.h"

#include <stdlib.h>

/* Without names, the elements are numbered from `first`. */
static void describe_names(Record *record, const char *field, const char *const *names, int count,
                           int first) {
    char *joined = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&joined, &bytes);
    for (int i = 0; stream && i < count; i++)
        names ? fprintf(stream, "%s%c", names[i], '\0') : fprintf(stream, "%d%c", first + i, '\0');
    char *copy = stream && fclose(stream) == 0 ? ARENA_NEW(&record->arena, char, bytes) : NULL;
    if (copy)
        record_link(record, field, FIELD_TEXT, VECTOR(count), memcpy(copy, joined, bytes), bytes);
    record->arena.failed |= !copy;
    free(joined);
}

static uf_status make_classifier(ClassProblem *problem, const Settings *settings, const Dataset *data,
                                 uf_error *error) {
    int folds = settings->folds == UNSET ? folds_default(data) : settings->folds;
    uf_status status =
        classifier_create(&problem->arena, data, folds, settings->seed, &problem->classifier, error);
    if (status)
        return status;
    problem->census = (Census){
        .features = data->features, .folds = folds, .capacity = classifier_capacity(problem->classifier)};
    Truth truth = classifier_truth(problem->classifier);
    int64_t *labels = record_array(&problem->description, "labels", FIELD_INT64, VECTOR(truth.samples));
    int64_t *fold = record_array(&problem->description, "fold", FIELD_INT64, VECTOR(truth.samples));
    for (int i = 0; labels && fold && i < truth.samples; i++)
        labels[i] = truth.positive[i], fold[i] = truth.fold[i];
    describe_names(&problem->description, "classes", data->class_names[0] ? data->class_names : NULL, 2, 0);
    return UF_OK;
}

static uf_status open_synthetic(ClassProblem *problem, const Settings *settings, uf_error *error) {
    SyntheticSettings wanted = {settings->samples,     settings->test_samples, settings->features,
                                settings->informative, settings->correlation,  settings->seed};
    uf_status status = synthetic_make(&problem->arena, &wanted, &problem->synthetic, error);
    if (status)
        return status;
    Record *record = &problem->description;
    describe_names(record, "feature_names", NULL, settings->features, 1);
    record_text(record, "@naming", "positions");
    weights_record(&problem->synthetic.truth.weights, "true_features", "true_coefficients", record);
    return make_classifier(problem, settings, &problem->synthetic.train, error);
}

/* Zeros leave no trace, so that a sparse file and a dense one agree. */
static uint64_t hash_values(const Dataset *data) {
    uint64_t hash = HASH_START;
    for (int i = 0; i < data->samples; i++) {
        size_t first = data->row_start ? data->row_start[i] : i * data->sample_stride;
        size_t count = data->row_start ? data->row_start[i + 1] - first : (size_t)data->features;
        uint64_t sum = 0;
        for (size_t k = 0; k < count; k++) {
            uint64_t bits = 0, feature = data->row_start ? (uint64_t)data->feature[first + k] : k;
            memcpy(&bits, &data->values[first + k], sizeof bits);
            uint64_t mixed =
                ((bits ^ bits >> 32) + feature * UINT64_C(0xD6E8FEB86659FD93)) * UINT64_C(0x9E3779B97F4A7C15);
            sum += bits << 1 ? mixed ^ mixed >> 29 : 0;
        }
        hash = hash_bytes(hash, &sum, sizeof sum);
    }
    return hash;
}

static Id digest_of(const Dataset *data, const Record *description) {
    uint64_t hash = hash_values(data);
    for (const Field *field = description->first; field; field = field->next)
        if (word_listed("labels classes feature_names", field->name))
            hash = hash_bytes(hash, field->data, field->bytes);
    return hash_id(hash);
}

static void describe_cohort(const Cohort *cohort, const Dataset *data, Record *record) {
    const Array *array = &cohort->array;
    const char **features = feature_names(array, cohort->axis), **samples = sample_names(array, cohort->axis);
    bool has_indices = array->format == FORMAT_LIBSVM;
    describe_names(record, "feature_names", features, data->features, has_indices ? array->first_index : 1);
    if (samples)
        describe_names(record, "sample_names", samples, data->samples, 1);
    record_text(record, "@naming", features ? "names" : has_indices ? "indices" : "positions");
    record_text(record, "@label_column", cohort->label_column ? cohort->label_column : "");
}

static uf_status read_cohort(Cohort *cohort, const Settings *settings, Arena *arena, Dataset *data,
                             uf_error *error) {
    FileValue file = file_value_unpack(settings->data),
              labels = file_value_unpack(settings->labels ? settings->labels : "");
    ArrayAxis stated = axis_of_setting(settings->samples_in);
    uf_status status = cohort_open(
        cohort, (CohortFiles){file.source, settings->labels ? labels.source : NULL, labels.name}, error);
    if (!status && !settings->labels)
        status = cohort_find_labels(cohort, file.source, error);
    if (status || (status = cohort_orient(cohort, stated, error)) || (status = cohort_join(cohort, error)) ||
        (status = cohort_load(cohort, arena, data, error)))
        return status;
    return cohort_classes(cohort, data, error);
}

static uf_status open_files(ClassProblem *problem, const Settings *settings, uf_error *error) {
    Cohort cohort;
    Arena values = {0};
    Dataset data;
    uf_status status = read_cohort(&cohort, settings, &values, &data, error);
    if (!status && !(status = make_classifier(problem, settings, &data, error))) {
        describe_cohort(&cohort, &data, &problem->description);
        problem->census.digest = digest_of(&data, &problem->description);
    }
    arena_free(&values);
    cohort_close(&cohort);
    FileValue file = file_value_unpack(settings->data);
    if (!status && file.contents.count && strcmp(file.contents.digest.text, problem->census.digest.text) != 0)
        return BAD_INPUT(error, "%s or its labels have changed since the run began", file.source);
    return status;
}

uf_status class_problem_open(ClassProblem **opened, const Settings *settings, uf_error *error) {
    ClassProblem *problem = calloc(1, sizeof *problem);
    uf_status status = problem ? (settings->data ? open_files : open_synthetic)(problem, settings, error)
                               : OUT_OF_MEMORY(error);
    if (!status && problem->description.arena.failed)
        status = OUT_OF_MEMORY(error);
    *opened = status ? NULL : problem;
    if (status)
        class_problem_free(problem);
    return status;
}

void class_problem_free(ClassProblem *problem) {
    if (problem) {
        record_free(&problem->description);
        arena_free(&problem->arena);
    }
    free(problem);
}

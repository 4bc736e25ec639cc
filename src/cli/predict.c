#include "cli/predict.h"

#include "base/text.h"
#include "classify/scores.h"
#include "greedy/glm.h"
#include "io/arrays/writer.h"
#include "io/csv.h"
#include "model/matching.h"
#include "study/progress.h"

#include <errno.h>

typedef struct Prediction {
    Rule rule;
    Cohort cohort;
    int samples;
    double *margins; /* (samples) */
    ClassScores scores;
} Prediction;

/* A table without names may have its labels where the training table had them. */
static uf_status open_input(Prediction *prediction, const PredictFiles *files, uf_error *error) {
    Cohort *cohort = &prediction->cohort;
    const char *column = record_get_text(&prediction->rule.problem, "@label_column");
    uf_status status = cohort_open(cohort, (CohortFiles){files->input, files->truth, files->truth}, error);
    const Array *array = &cohort->array;
    if (status || !*column || array->format != FORMAT_TABLE || array->column_names || array->labels ||
        array->columns != prediction->rule.features + 1)
        return status;
    Labels truth = cohort->labels;
    status = cohort_open_column(cohort, files->input, column, error);
    cohort->labels = truth;
    return status;
}

static uf_status compute_margins(Prediction *prediction, ArrayAxis stated, uf_error *error) {
    Cohort *cohort = &prediction->cohort;
    Matching matching;
    Dataset data;
    uf_status status = rule_match(&prediction->rule, cohort, stated, &matching, error);
    if (status || (status = cohort_load(cohort, &cohort->arena, &data, error)))
        return status;
    if (!(prediction->margins = ARENA_NEW(&cohort->arena, double, prediction->samples = data.samples)))
        return OUT_OF_MEMORY(error);
    dataset_margins(&data, &matching.model, prediction->margins);
    for (int i = 0; i < data.samples; i++)
        if (isnan(prediction->margins[i]))
            return BAD_INPUT(error, "%s: the values of sample %d are too large for this model",
                             cohort->array.name, i + 1);
    if (matching.by_position)
        tell_user("the input names no features, so they are taken in the order of the training data");
    return UF_OK;
}

static uf_status score(Prediction *prediction, uf_error *error) {
    Cohort *cohort = &prediction->cohort;
    const char **classes = prediction->rule.classes;
    bool *positive = ARENA_NEW(&cohort->arena, bool, prediction->samples);
    uf_status status = positive ? cohort_join(cohort, error) : OUT_OF_MEMORY(error);
    if (status)
        return status;
    for (int i = 0; i < prediction->samples; i++) {
        const char *label = cohort->labels.values[i];
        if (!(positive[i] = strcmp(label, classes[true]) == 0) && strcmp(label, classes[false]) != 0)
            return BAD_INPUT(
                error, "sample %d has the label '%.60s', but the model's classes are '%.60s' and '%.60s'",
                i + 1, label, classes[false], classes[true]);
    }
    return scores_compute(&(Truth){prediction->samples, positive, NULL}, prediction->margins,
                          &prediction->scores, error);
}

static void print_table(const Prediction *prediction, char separator, FILE *stream) {
    const char **names = sample_names(&prediction->cohort.array, prediction->cohort.axis);
    fprintf(stream, "sample%cclass%cprobability\n", separator, separator);
    for (int i = 0; i < prediction->samples; i++) {
        csv_write_text(stream, names ? names[i] : format_real(i + 1).text);
        fputc(separator, stream);
        csv_write_text(stream, prediction->rule.classes[prediction->margins[i] > 0]);
        fprintf(stream, "%c%.9g\n", separator, logistic_probability(prediction->margins[i]));
    }
}

static uf_status write_table(const Prediction *prediction, const char *path, char separator,
                             uf_error *error) {
    AtomicFile file;
    uf_status status = atomic_file_begin(&file, path, error);
    if (status)
        return status;
    FILE *stream = fopen(file.temporary, "w");
    if (stream)
        print_table(prediction, separator, stream);
    bool written = stream && !ferror(stream);
    if (stream && fclose(stream) == 0 && written)
        return atomic_file_publish(&file, error);
    status = FAILED(error, "cannot write %s: %s", path, strerror(errno));
    atomic_file_discard(&file);
    return status;
}

/* A row is the class, as 0 or 1, and the probability. */
static uf_status write_array(const Prediction *prediction, const char *path, uf_error *error) {
    ArrayWriter writer;
    ArrayShape shape = {prediction->samples, 2, AXIS_ROWS, false};
    uf_status status = array_writer_begin(&writer, path, "prediction", shape, error);
    for (int i = 0; !status && i < prediction->samples; i++) {
        double margin = prediction->margins[i];
        status = array_writer_write(&writer, i, 1, (float[]){margin > 0, (float)logistic_probability(margin)},
                                    error);
    }
    if (!status)
        status = array_writer_finish(&writer, error);
    array_writer_discard(&writer);
    return status;
}

static uf_status write_output(const Prediction *prediction, const char *path, uf_error *error) {
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    bool has_commas = names_match(extension, ".csv");
    return has_commas || names_match(extension, ".tsv") || names_match(extension, ".txt")
               ? write_table(prediction, path, has_commas ? ',' : '\t', error)
               : write_array(prediction, path, error);
}

static void print_summary(const Prediction *prediction, const Choice *choice, const PredictFiles *files) {
    const char **classes = prediction->rule.classes;
    int samples = prediction->samples, positives = 0;
    for (int i = 0; i < samples; i++)
        positives += prediction->margins[i] > 0;
    FILE *stream = files->output || files->truth ? stdout : stderr;
    fprintf(stream, "trial %s (%s): %d of class %s and %d of class %s%s%s; a probability is that of %s\n",
            choice_text(choice, "id"), choice_text(choice, "method"), samples - positives, classes[false],
            positives, classes[true], files->output ? " in " : "", files->output ? files->output : "",
            classes[true]);
    if (!files->truth)
        return;
    const ClassScores *scores = &prediction->scores;
    printf("errors: %.0f of %d; accuracy %.3f", (1 - scores->accuracy) * samples, samples, scores->accuracy);
    printf(isnan(scores->auc) ? "\n" : ", AUC %.3f\n", scores->auc);
}

uf_status predict_classes(const Choice *choice, const PredictFiles *files, uf_error *error) {
    Prediction prediction = {0};
    uf_status status = rule_read(&prediction.rule, &choice->file, choice_text(choice, "problem"),
                                 choice_text(choice, "id"), error);
    if (!status && !(status = open_input(&prediction, files, error)))
        status = compute_margins(&prediction, files->samples_in, error);
    if (!status && files->truth)
        status = score(&prediction, error);
    if (!status && files->output)
        status = write_output(&prediction, files->output, error);
    else if (!status && !files->truth)
        print_table(&prediction, ',', stdout);
    if (!status)
        print_summary(&prediction, choice, files);
    cohort_close(&prediction.cohort);
    rule_free(&prediction.rule);
    return status;
}

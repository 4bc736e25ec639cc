#include "methods/registry.h"
#include "model/model.h"
#include "network/storage.h"
#include "settings/keys.h"
#include "store/results.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

/* The inverse of problem_export. */
static void restore_sensing(uf_model *model, const float *a, const double *x_unit, float *unit) {
    Sensing *sensing = &model->sensing;
    double squares = 0;
    for (int j = 0; j < sensing->n; j++) {
        squares += x_unit[j] * x_unit[j];
        if (x_unit[j] != x_unit[0])
            sensing->unit = unit;
    }
    sensing->x_scale = sensing->unit ? sqrt(squares / sensing->n) : x_unit[0];
    for (int j = 0; j < sensing->n; j++) {
        unit[j] = (float)(x_unit[j] / sensing->x_scale);
        model->x_unit[j] = (float)x_unit[j];
        for (int i = 0; i < sensing->m; i++)
            matrix_row(sensing->columns, j)[i] =
                (float)(a[(size_t)i * sensing->n + j] * (x_unit[j] / sensing->y_scale));
    }
}

/* Leaves the test set, which may be large, unread. */
static uf_status read_sensing(uf_model *model, const Choice *choice, int m, int n, Record *problem,
                              uf_error *error) {
    uf_status status = study_file_read(&choice->file, "problems", choice_text(choice, "problem"),
                                       FIELDS("A", "x_unit", "@y_unit"), problem, error);
    const float *a = record_data(problem, "A", FIELD_FLOAT32, MATRIX(m, n));
    const double *x_unit = record_data(problem, "x_unit", FIELD_FLOAT64, VECTOR(n));
    if (status || !a || !x_unit)
        return status ? status : study_file_damaged(&choice->file, "problems", error);
    model->sensing =
        (Sensing){m, n, matrix_new(&model->arena, n, m), .y_scale = record_get_number(problem, "@y_unit")};
    model->x_unit = ARENA_NEW(&model->arena, float, n);
    float *unit = ARENA_NEW(&model->arena, float, matrix_stride(n));
    if (model->arena.failed)
        return OUT_OF_MEMORY(error);
    restore_sensing(model, a, x_unit, unit);
    return UF_OK;
}

/* A's rank shows only in the arrays of the methods that need it. */
static int stored_rank(const Method *method, const Record *trial, int most) {
    for (const TensorSpec *spec = method->tensors; spec && spec->role; spec++) {
        const Field *field = record_find(trial, spec->name);
        if (field && field->shape.rank > 0 && spec->columns == AXIS_RANK && !spec->transposed)
            return (int)MIN(field->shape.size[field->shape.rank - 1], (size_t)most);
    }
    return most;
}

static bool has_weights(const Record *trial) {
    const Field *field = trial->first;
    while (field && !field_is_weights(field))
        field = field->next;
    return field != NULL;
}

static uf_status read_network(uf_model *model, const Choice *choice, const Settings *settings, Record *trial,
                              uf_error *error) {
    const char *study = choice->file.name, *id = model->trial.text;
    const Method *method = method_find(choice_text(choice, "method"));
    const Kernels *kernels = NULL;
    if (!method)
        return BAD_INPUT(error, "%s: trial %s is of the method '%.40s', which this unfold cannot run", study,
                         id, choice_text(choice, "method"));
    uf_status status = kernels_choose(&kernels, error);
    if (status || (status = study_file_read(&choice->file, "trials", id, NULL, trial, error)))
        return status;
    if (method->tensors && !has_weights(trial))
        return BAD_INPUT(
            error,
            "%s: the weights of trial %s were not kept; run it into a new study with keep_weights: all",
            study, id);
    Network *network = &model->network;
    network_open(network, &model->arena, method, settings, &model->sensing,
                 stored_rank(method, trial, MIN(settings->m, settings->n)), kernels);
    if (model->arena.failed)
        return OUT_OF_MEMORY(error);
    if ((status = network_import(network, trial, error)) && error)
        error_format(error, "%s: trial %s: %s", study, id, error->message);
    return status;
}

/* The texts of the settings must outlive the table. */
static uf_status read_settings(uf_model *model, const Choice *choice, Settings *settings, uf_error *error) {
    uf_status status = results_settings(&choice->results, choice->row, settings, error);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key_holds_text(key) && key_is_set(key, settings))
            key_put(key, settings,
                    (Value){.text = arena_printf(&model->arena, "%s", key_get(key, settings).text)});
    return status;
}

uf_status model_read(const Choice *choice, uf_model **model, uf_error *error) {
    *model = NULL;
    if (results_classify(&choice->results, choice->row))
        return BAD_INPUT(error, "%s: trial %s is a classifier, which recovers no signals", choice->file.name,
                         choice_text(choice, "id"));
    if (!(*model = calloc(1, sizeof **model)))
        return OUT_OF_MEMORY(error);
    snprintf((*model)->trial.text, sizeof(Id), "%s", choice_text(choice, "id"));
    Settings settings;
    Record problem = {0}, trial = {0};
    uint64_t mode = denormals_flush();
    uf_status status = read_settings(*model, choice, &settings, error);
    if (!status && !(status = read_sensing(*model, choice, settings.m, settings.n, &problem, error)))
        status = read_network(*model, choice, &settings, &trial, error);
    denormals_restore(mode);
    record_free(&problem);
    record_free(&trial);
    if (status) {
        uf_model_free(*model);
        *model = NULL;
    }
    return status;
}

/* Loads take turns, since HDF5 may be built without thread safety. The caller's locale and way of printing
 * HDF5's errors are set aside meanwhile. */
uf_status uf_model_load(const char *study, const char *trial, uf_model **model, uf_error *error) {
    static pthread_mutex_t hdf5_turn = PTHREAD_MUTEX_INITIALIZER;
    *model = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return OUT_OF_MEMORY(error);
    locale_t callers = uselocale(plain);
    uf_status status = UF_OK;
    pthread_mutex_lock(&hdf5_turn);
    H5E_BEGIN_TRY {
        Choice choice;
        if (!(status = choice_open(&choice, study, (ChoiceRequest){.trial = trial}, error)))
            status = model_read(&choice, model, error);
        choice_close(&choice);
        H5Eclear2(H5E_DEFAULT);
    }
    H5E_END_TRY
    pthread_mutex_unlock(&hdf5_turn);
    uselocale(callers);
    freelocale(plain);
    return status;
}

void uf_model_free(uf_model *model) {
    if (model)
        arena_free(&model->arena);
    free(model);
}

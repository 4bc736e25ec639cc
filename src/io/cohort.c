/* Matches labels to samples, and loads both. */
#include "io/cohort.h"

#include "base/error.h"
#include "base/text.h"
#include "io/arrays/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct NamedLabel {
    const char *sample, *value;
} NamedLabel;

/* Gene symbols often repeat, and then the reader does not take them for the rows' names. */
const char **feature_names(const Array *array, ArrayAxis axis) {
    if (axis == AXIS_ROWS)
        return array->column_names;
    const char **names = array->row_names;
    for (size_t j = 0; !names && j < array->text_column_count; j++)
        if (2 * names_distinct(array->text_columns[j].cells, array->rows) > array->rows)
            names = array->text_columns[j].cells;
    return names;
}

static int by_sample(const void *a, const void *b) {
    return strcmp(((const NamedLabel *)a)->sample, ((const NamedLabel *)b)->sample);
}

/* Each sample's label by its name, or NULL where it has none. NULL if either side lacks names. */
static const char **look_up(Cohort *cohort, const char **names, size_t count, size_t *found) {
    const Labels *labels = &cohort->labels;
    *found = 0;
    if (!names || !labels->samples)
        return NULL;
    NamedLabel *sorted = ARENA_NEW(&cohort->arena, NamedLabel, labels->count);
    const char **values = ARENA_NEW(&cohort->arena, const char *, count);
    if (!sorted || !values)
        return NULL;
    for (size_t i = 0; i < labels->count; i++)
        sorted[i] = (NamedLabel){labels->samples[i], labels->values[i]};
    qsort(sorted, labels->count, sizeof *sorted, by_sample);
    for (size_t i = 0; i < count; i++) {
        const NamedLabel *label =
            bsearch(&(NamedLabel){names[i], NULL}, sorted, labels->count, sizeof *sorted, by_sample);
        values[i] = label ? label->value : NULL;
        *found += label != NULL;
    }
    return values;
}

/* The greater, the better the labels suit samples along this axis. */
static int fitness(Cohort *cohort, ArrayAxis axis) {
    size_t count = array_count(&cohort->array, axis), found = 0;
    look_up(cohort, sample_names(&cohort->array, axis), count, &found);
    return 4 * (found == count) + 2 * (cohort->labels.count == count) + (found > 0);
}

uf_status cohort_orient(Cohort *cohort, ArrayAxis stated, uf_error *error) {
    const Array *array = &cohort->array;
    cohort->axis = AXIS_ROWS;
    if (array->labels)
        return UF_OK;
    int rows = fitness(cohort, AXIS_ROWS), columns = fitness(cohort, AXIS_COLUMNS);
    if (rows == 0 && columns == 0)
        return BAD_INPUT(error,
                         "%s is %zu x %zu, but there are %zu labels, and no sample names to join them by",
                         array->name, array->rows, array->columns, cohort->labels.count);
    cohort->axis = rows == columns ? stated : rows > columns ? AXIS_ROWS : AXIS_COLUMNS;
    if (cohort->axis == AXIS_UNDECIDED)
        return BAD_INPUT(error,
                         "%s is %zu x %zu, and the labels fit both its rows and its columns; set samples_in "
                         "to rows or columns",
                         array->name, array->rows, array->columns);
    return UF_OK;
}

/* Sample numbers under a heading that the reader does not know would become a feature, and the labels would
 * be joined in the wrong order. */
static bool starts_with_sample_numbers(Cohort *cohort) {
    Array table = cohort->array;
    float *numbers = ARENA_NEW(&cohort->arena, float, table.rows);
    const char **names = ARENA_NEW(&cohort->arena, const char *, table.rows);
    if (!numbers || !names || array_read(&table, AXIS_COLUMNS, 0, 1, numbers, NULL))
        return false;
    for (size_t i = 0; i < table.rows; i++)
        if (!(names[i] = arena_printf(&cohort->arena, "%.9g", numbers[i])))
            return false;
    size_t found = 0;
    look_up(cohort, names, table.rows, &found);
    return found == table.rows && found > 2 && names_distinct(names, table.rows) == table.rows;
}

uf_status cohort_join(Cohort *cohort, uf_error *error) {
    const Array *array = &cohort->array;
    size_t count = array_count(array, cohort->axis), found = 0;
    const char **values = look_up(cohort, sample_names(array, cohort->axis), count, &found);
    if (!values && cohort->labels.samples && array->format == FORMAT_TABLE && cohort->axis == AXIS_ROWS &&
        starts_with_sample_numbers(cohort))
        return BAD_INPUT(
            error,
            "%s: the first column holds the numbers by which the labels name the samples; head it `id`, "
            "so that it is not taken for a feature",
            array->name);
    if (cohort->arena.failed)
        return OUT_OF_MEMORY(error);
    bool may_be_names = cohort->axis == AXIS_COLUMNS && found + 1 == count;
    for (size_t i = 0; values && i < count; i++)
        if (!values[i])
            return BAD_INPUT(
                error,
                "%s: sample '%.60s' has no label (%zu of %zu have one); the labels name samples such as "
                "'%.60s'%s",
                array->name, sample_names(array, cohort->axis)[i], found, count, cohort->labels.samples[0],
                i == 0 && may_be_names ? "; if that column numbers the features, head it `id`" : "");
    if (!values && cohort->labels.count != count)
        return BAD_INPUT(error, "%s has %zu sample%s, but there are %zu labels", array->name, count,
                         plural((long)count), cohort->labels.count);
    cohort->labels = (Labels){count, values ? values : cohort->labels.values, NULL};
    return UF_OK;
}

uf_status cohort_load(Cohort *cohort, Arena *arena, Dataset *data, uf_error *error) {
    Array *array = &cohort->array;
    if (array->rows > MAX_COHORT_SIDE || array->columns > MAX_COHORT_SIDE)
        return BAD_INPUT(error, "%s is %zu x %zu; the limit is %d samples or features", array->name,
                         array->rows, array->columns, MAX_COHORT_SIDE);
    SparseLines lines = {0};
    uf_status status = array->sparse ? array_load_sparse(array, cohort->axis, arena, &lines, error)
                                     : array_load(array, cohort->axis, arena, &lines.value, error);
    size_t features = array_length(array, cohort->axis);
    *data = (Dataset){(int)array_count(array, cohort->axis),
                      (int)features,
                      lines.value,
                      features,
                      1,
                      .row_start = lines.start,
                      .feature = lines.index};
    return status;
}

static bool comes_later(const char *a, const char *b) {
    char *a_end = NULL, *b_end = NULL;
    double first = strtod(a, &a_end), second = strtod(b, &b_end);
    return !*a_end && !*b_end ? first > second : strcmp(a, b) > 0;
}

uf_status cohort_classes(Cohort *cohort, Dataset *data, uf_error *error) {
    const char **values = cohort->labels.values, *first = values[0], *second = NULL;
    for (int i = 0; i < data->samples; i++) {
        if (strcmp(values[i], first) == 0 || (second && strcmp(values[i], second) == 0))
            continue;
        if (second)
            return BAD_INPUT(error,
                             "the labels of %s have three classes or more ('%.60s', '%.60s', '%.60s'); "
                             "classification needs exactly two",
                             cohort->array.name, first, second, values[i]);
        second = values[i];
    }
    if (!second)
        return BAD_INPUT(error, "all %d samples of %s are of one class, '%.60s'; classification needs two",
                         data->samples, cohort->array.name, first);
    bool *positive = ARENA_NEW(&cohort->arena, bool, data->samples), is_first = comes_later(first, second);
    if (!(data->positive = positive))
        return OUT_OF_MEMORY(error);
    data->class_names[is_first] = first;
    data->class_names[!is_first] = second;
    for (int i = 0; i < data->samples; i++)
        positive[i] = strcmp(values[i], data->class_names[true]) == 0;
    return UF_OK;
}

void cohort_close(Cohort *cohort) {
    array_close(&cohort->array);
    arena_free(&cohort->arena);
    *cohort = (Cohort){0};
}

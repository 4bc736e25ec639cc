/* Finds where a cohort's labels are. */
#include "base/error.h"
#include "base/text.h"
#include "io/arrays/names.h"
#include "io/cohort.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CLASSES = 10 }; /* a text column with more values is not taken for labels */

static uf_status open_data(Cohort *cohort, const char *data, const char *column, uf_error *error) {
    array_close(&cohort->array);
    cohort->label_column = column;
    return array_open(&cohort->array, data, (ArrayRequest){ARRAY_MATRIX, column, false}, error);
}

uf_status cohort_open_column(Cohort *cohort, const char *data, const char *column, uf_error *error) {
    if (!(column = arena_printf(&cohort->arena, "%s", column)))
        return OUT_OF_MEMORY(error);
    uf_status status = open_data(cohort, data, column, error);
    return status ? status : labels_of_array(&cohort->labels, &cohort->array, &cohort->arena, error);
}

/* `name` is a column of the data's table, or a variable beside its matrix. */
static uf_status open_beside(Cohort *cohort, const char *data, const char *name, const char *context,
                             uf_error *error) {
    uf_error why = {""};
    if (!cohort_open_column(cohort, data, name, &why))
        return UF_OK;
    uf_status status = open_data(cohort, data, NULL, error);
    if (status)
        return status;
    if (cohort->array.format != FORMAT_TABLE) {
        const char *source = arena_printf(&cohort->arena, "%s:%s", cohort->array.path, name);
        if (source && !labels_read(&cohort->labels, source, &cohort->arena, &why))
            return UF_OK;
    }
    return BAD_INPUT(error, "%s%s", context, why.message);
}

static bool heads_labels(const char *heading) {
    return names_match(heading, "label") || names_match(heading, "labels") || names_match(heading, "class") ||
           names_match(heading, "target");
}

static const char *headed_column(const Array *table) {
    const char *found = NULL;
    int count = 0;
    for (size_t j = 0; j < table->text_column_count + (table->column_names ? table->columns : 0); j++) {
        const char *heading = j < table->text_column_count
                                  ? table->text_columns[j].name
                                  : table->column_names[j - table->text_column_count];
        if (heads_labels(heading))
            found = heading, count++;
    }
    return count == 1 ? found : NULL;
}

/* A copy of the labels that is left in the table would pass for the best of features. */
static uf_status read_labels_apart(Cohort *cohort, CohortFiles files, uf_error *error) {
    const char *copy = cohort->array.format == FORMAT_TABLE ? headed_column(&cohort->array) : NULL;
    if (copy && !(copy = arena_printf(&cohort->arena, "%s", copy)))
        return OUT_OF_MEMORY(error);
    uf_status status = copy ? open_data(cohort, files.data, copy, error) : UF_OK;
    return status ? status : labels_read(&cohort->labels, files.labels, &cohort->arena, error);
}

uf_status cohort_open(Cohort *cohort, CohortFiles files, uf_error *error) {
    *cohort = (Cohort){0};
    if (!files.labels)
        return open_data(cohort, files.data, NULL, error);
    char *path = arena_printf(&cohort->arena, "%s", files.labels);
    if (!path)
        return OUT_OF_MEMORY(error);
    const char *variable = array_split_source(path);
    if (access(path, F_OK) != 0) {
        uf_error context;
        error_format(&context, "there is no file %s for the labels, and ", path);
        return open_beside(cohort, files.data, files.column, context.message, error);
    }
    bool is_data = array_source_is(files.data, path);
    if (is_data && variable)
        return open_beside(cohort, files.data, variable, "", error);
    uf_status status = open_data(cohort, files.data, NULL, error);
    if (status)
        return status;
    return is_data ? cohort_find_labels(cohort, files.data, error) : read_labels_apart(cohort, files, error);
}

/* The one text column that has at most this many values, which repeat. */
static const char *text_column(const Array *table, size_t most) {
    const char *found = NULL;
    int count = 0;
    for (const TextColumn *column = table->text_columns;
         column < table->text_columns + table->text_column_count; column++) {
        size_t values = names_distinct(column->cells, table->rows);
        if (values <= most && values < table->rows && (values > 1 || most > 2))
            found = column->name, count++;
    }
    return count == 1 ? found : NULL;
}

static bool has_two_values(const double *column, size_t rows, size_t stride) {
    double other = *column;
    for (const double *value = column; value < column + rows * stride; value += stride) {
        if (*value != *column && *value != other && other != *column)
            return false;
        other = *value != *column ? *value : other;
    }
    return other != *column;
}

/* The heading of a column of the matrix, or its number in the file. */
static const char *column_name(Cohort *cohort, size_t column) {
    const Array *table = &cohort->array;
    if (table->column_names)
        return table->column_names[column];
    size_t number = column + 1;
    for (size_t j = 0; j < table->text_column_count; j++)
        number += strtoul(table->text_columns[j].name, NULL, 10) <= number;
    return arena_printf(&cohort->arena, "%zu", number);
}

/* The first or last column of numbers, if it alone has two values. */
static uf_status number_column(Cohort *cohort, const char **name, uf_error *error) {
    Array *table = &cohort->array;
    Arena scratch = {0};
    double *values = NULL;
    size_t count = 0, found = 0;
    uf_status status = array_load(table, AXIS_ROWS, &scratch, &values, error);
    for (size_t j = 0; !status && j < table->columns; j++)
        if (has_two_values(values + j, table->rows, table->columns))
            found = j, count++;
    if (count == 1 && (found == 0 || found == table->columns - 1))
        *name = column_name(cohort, found);
    arena_free(&scratch);
    return status;
}

static uf_status find_column(Cohort *cohort, const char *data, uf_error *error) {
    const Array *table = &cohort->array;
    const char *name = headed_column(table);
    uf_status status = name || (name = text_column(table, 2)) ? UF_OK : number_column(cohort, &name, error);
    if (status)
        return status;
    if (!name && !(name = text_column(table, MOST_CLASSES)))
        return BAD_INPUT(error,
                         "no one column of %s is clearly the labels, with two classes; give labels as a "
                         "file, or as a column's heading or number",
                         table->name);
    return cohort_open_column(cohort, data, name, error);
}

uf_status cohort_find_labels(Cohort *cohort, const char *data, uf_error *error) {
    const Array *array = &cohort->array;
    if (array->labels)
        return labels_of_array(&cohort->labels, array, &cohort->arena, error);
    if (array->format == FORMAT_TABLE)
        return find_column(cohort, data, error);
    if (array->format == FORMAT_NPY)
        return BAD_INPUT(error, "%s holds no labels; give labels as a file", array->name);
    uf_status status = labels_read(&cohort->labels, array->path, &cohort->arena, error);
    if (status)
        error_format(error, "no labels were given, and %s", error->message);
    return status;
}

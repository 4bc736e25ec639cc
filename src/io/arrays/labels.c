#include "io/arrays/labels.h"

#include "base/error.h"
#include "io/arrays/names.h"

#include <stdio.h>
#include <string.h>

static Cell cell_of(const char *text) {
    return (Cell){.text = text, .length = strlen(text)};
}

static uf_status copy_texts(const char **texts, size_t count, void (*add)(Buffer *, Cell), const char *file,
                            Arena *arena, const char ***copy, uf_error *error) {
    Buffer pool = {0};
    for (size_t i = 0; i < count; i++)
        add(&pool, cell_of(texts[i]));
    uf_status status = names_unpack(&pool, count, 1, file, arena, copy, error);
    buffer_free(&pool);
    return status;
}

static uf_status copy_labels(Labels *labels, Labels found, const char *file, Arena *arena, uf_error *error) {
    for (size_t i = 0; i < found.count; i++) {
        double value = 0;
        CellKind kind = cell_parse(cell_of(found.values[i]), &value);
        if (kind == CELL_EMPTY || kind == CELL_MISSING)
            return BAD_INPUT(error, "%s: the label of sample %zu%s%.60s is missing: '%s'", file, i + 1,
                             found.samples ? ", named " : "", found.samples ? found.samples[i] : "",
                             found.values[i]);
    }
    *labels = (Labels){.count = found.count};
    uf_status status =
        copy_texts(found.values, found.count, names_add_label, file, arena, &labels->values, error);
    if (status != UF_OK || !found.samples)
        return status;
    if (names_distinct(found.samples, found.count) != found.count)
        return BAD_INPUT(error, "%s names a sample more than once", file);
    return copy_texts(found.samples, found.count, names_add, file, arena, &labels->samples, error);
}

uf_status labels_of_array(Labels *labels, const Array *array, Arena *arena, uf_error *error) {
    return copy_labels(labels, (Labels){array->rows, array->labels, array->row_names}, array->name, arena,
                       error);
}

static uf_status labels_of_vector(Labels *labels, Array *array, Arena *arena, uf_error *error) {
    if (array->rows > 1 && array->columns > 1)
        return BAD_INPUT(error, "%s is %zu x %zu, but labels must be a vector", array->name, array->rows,
                         array->columns);
    Arena scratch = {0};
    Buffer pool = {0};
    double *values = NULL;
    *labels = (Labels){.count = array->rows * array->columns};
    uf_status status = array_load(array, AXIS_ROWS, &scratch, &values, error);
    for (size_t i = 0; status == UF_OK && i < labels->count; i++)
        names_add_number(&pool, values[i]);
    if (status == UF_OK)
        status = names_unpack(&pool, labels->count, 1, array->name, arena, &labels->values, error);
    buffer_free(&pool);
    arena_free(&scratch);
    return status;
}

static uf_status labels_of_row(Labels *labels, const Array *table, Arena *arena, uf_error *error) {
    const char **values = ARENA_NEW(arena, const char *, table->text_column_count);
    if (!values)
        return OUT_OF_MEMORY(error);
    for (size_t j = 0; j < table->text_column_count; j++)
        values[j] = table->text_columns[j].cells[0];
    return copy_labels(labels, (Labels){table->text_column_count, values, NULL}, table->name, arena, error);
}

static uf_status labels_of_columns(Labels *labels, const Array *table, Arena *arena, uf_error *error) {
    const char **only = NULL, **binary = NULL;
    size_t others = 0, binaries = 0, used = 0;
    char listing[600] = "";
    for (size_t j = 0; j < table->text_column_count; j++) {
        const TextColumn *column = &table->text_columns[j];
        if (column->cells == table->row_names && table->text_column_count > 1)
            continue;
        only = column->cells;
        others++;
        if (names_distinct(column->cells, table->rows) == 2) {
            binary = column->cells;
            binaries++;
        }
        if (used < sizeof listing)
            used += snprintf(listing + used, sizeof listing - used, "%s%s", used ? ", " : "", column->name);
    }
    if (others != 1 && binaries != 1)
        return BAD_INPUT(error, "%s has %zu columns with two values; choose the labels as %s:COLUMN from %s",
                         table->name, binaries, table->name, listing);
    Labels found = {table->rows, others == 1 ? only : binary,
                    table->text_column_count > 1 ? table->row_names : NULL};
    return copy_labels(labels, found, table->name, arena, error);
}

uf_status labels_read(Labels *labels, const char *source, Arena *arena, uf_error *error) {
    Array array;
    uf_status status =
        array_open(&array, source, (ArrayRequest){.kind = ARRAY_VECTOR, .all_text = true}, error);
    if (status != UF_OK)
        return status;
    if (array.labels)
        status = labels_of_array(labels, &array, arena, error);
    else if (array.format != FORMAT_TABLE)
        status = labels_of_vector(labels, &array, arena, error);
    else if (array.rows == 1)
        status = labels_of_row(labels, &array, arena, error);
    else
        status = labels_of_columns(labels, &array, arena, error);
    array_close(&array);
    return status;
}

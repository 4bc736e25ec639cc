#include "store/table.h"

#include "base/common.h"

#include <stdlib.h>
#include <string.h>

static bool resize(Table *table, Column *column, int first_missing) {
    static const Cell missing[] = {[COLUMN_REAL] = {.number = NAN},
                                   [COLUMN_INTEGER] = {.number = NAN},
                                   [COLUMN_TEXT] = {.text = ""},
                                   [COLUMN_SERIES] = {.series = NULL}};
    Cell *cells = realloc(column->cells, sizeof(Cell) * MAX(table->capacity, 1));
    if (!cells)
        return !(table->arena.failed = true);
    column->cells = cells;
    for (int row = first_missing; row < table->capacity; row++)
        cells[row] = missing[column->type];
    return true;
}

void table_grow(Table *table, int rows) {
    if (table->rows + rows > table->capacity) {
        table->capacity = table->rows + MAX(rows, table->rows / 4 + 64);
        for (Column *column = table->first; column; column = column->next)
            resize(table, column, table->rows);
    }
    if (!table->arena.failed)
        table->rows += rows;
}

Column *table_column(Table *table, const char *name, ColumnType type) {
    Column **link = &table->first;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (*link || table->arena.failed)
        return table->arena.failed ? NULL : *link;
    Column *column = ARENA_NEW(&table->arena, Column, 1);
    const char *copy = arena_printf(&table->arena, "%s", name);
    if (!column || !copy)
        return NULL;
    *column = (Column){.name = copy, .type = type};
    return *link = resize(table, column, 0) ? column : NULL;
}

void table_set_text(Table *table, Column *column, int row, const char *text) {
    if (row > 0 && strcmp(text, column->cells[row - 1].text) == 0) /* most columns repeat themselves */
        column->cells[row] = column->cells[row - 1];
    else if (*text && (text = arena_printf(&table->arena, "%s", text)))
        column->cells[row].text = text;
}

void table_set_series(Table *table, Column *column, int row, const double *values, int length) {
    while (length > 0 && isnan(values[length - 1]))
        length--;
    Series *series = length ? arena_alloc(&table->arena, 1, sizeof *series + sizeof *values * length) : NULL;
    if (series) {
        series->length = length;
        memcpy(series->values, values, sizeof *values * length);
    }
    column->cells[row].series = series;
}

ColumnType column_type_of(FieldType type) {
    return type == FIELD_TEXT ? COLUMN_TEXT : type == FIELD_INT64 ? COLUMN_INTEGER : COLUMN_REAL;
}

void table_append(Table *table, const Record *row) {
    table_grow(table, 1);
    for (const Field *field = row->first; field; field = field->next) {
        ColumnType type = field->shape.rank > 0 ? COLUMN_SERIES : column_type_of(field->type);
        Column *column = table_column(table, field->name, type);
        if (!column || (column->type != type && MAX(column->type, type) > COLUMN_INTEGER))
            continue;
        if (type == COLUMN_TEXT)
            table_set_text(table, column, table->rows - 1, field->data);
        else if (type == COLUMN_SERIES)
            table_set_series(table, column, table->rows - 1, field->data, (int)field->shape.size[0]);
        else
            column->cells[table->rows - 1].number = field_number(field, 0);
    }
}

void table_select(Table *table, const int *rows, int count) {
    for (Column *column = table->first; column; column = column->next) {
        Cell *cells = malloc(sizeof(Cell) * MAX(count, 1));
        if (!cells) {
            table->arena.failed = true;
            return;
        }
        for (int i = 0; i < count; i++)
            cells[i] = column->cells[rows[i]];
        free(column->cells);
        column->cells = cells;
    }
    table->rows = table->capacity = count;
}

const Column *table_find(const Table *table, const char *name) {
    const Column *column = table->first;
    while (column && strcmp(column->name, name) != 0)
        column = column->next;
    return column;
}

double table_number(const Table *table, const char *name, int row) {
    const Column *column = table_find(table, name);
    return column && column->type <= COLUMN_INTEGER ? column->cells[row].number : NAN;
}

const char *table_text(const Table *table, const char *name, int row) {
    const Column *column = table_find(table, name);
    return column && column->type == COLUMN_TEXT ? column->cells[row].text : "";
}

int table_layers(const Table *table) {
    int layers = 0;
    for (const Column *column = table->first; column; column = column->next)
        for (int row = 0; column->type == COLUMN_SERIES && row < table->rows; row++)
            layers = MAX(layers, column->cells[row].series ? column->cells[row].series->length : 0);
    return layers;
}

void table_free(Table *table) {
    for (Column *column = table->first; column; column = column->next)
        free(column->cells);
    arena_free(&table->arena);
    *table = (Table){0};
}

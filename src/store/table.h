/* The results in memory: one row a trial, in columns that appear as rows bring them. */
#ifndef STORE_TABLE_H
#define STORE_TABLE_H

#include "base/record.h"

typedef enum ColumnType {
    COLUMN_REAL,
    COLUMN_INTEGER, /* stored as real if a value is missing */
    COLUMN_TEXT,
    COLUMN_SERIES, /* a number for each layer */
} ColumnType;

typedef struct Series {
    int length;
    double values[];
} Series;

/* A missing value is NaN, "" or NULL. */
typedef union Cell {
    double number;
    const char *text;
    const Series *series;
} Cell;

typedef struct Column {
    const char *name; /* with a leading dot, the program's own note: see column_is_public */
    ColumnType type;
    Cell *cells;
    struct Column *next;
} Column;

static inline bool column_is_public(const Column *column) {
    return column->name[0] != '.';
}

/* Starts zeroed. Changing it fails only for lack of memory, and arena.failed remembers that. */
typedef struct Table {
    Arena arena;
    int rows, capacity;
    Column *first;
} Table;

ColumnType column_type_of(FieldType type);

/* Adds rows of missing values. */
void table_grow(Table *table, int rows);

/* The column of that name, made if there is none; NULL without memory. */
Column *table_column(Table *table, const char *name, ColumnType type);

/* Store copies. A series loses its trailing NaNs. */
void table_set_text(Table *table, Column *column, int row, const char *text);
void table_set_series(Table *table, Column *column, int row, const double *values, int length);

/* Adds a row from a record's scalars and float64 vectors. */
void table_append(Table *table, const Record *row);

/* Keeps these rows, in this order. */
void table_select(Table *table, const int *rows, int count);

const Column *table_find(const Table *table, const char *name);
double table_number(const Table *table, const char *name, int row);
const char *table_text(const Table *table, const char *name, int row);

/* The longest series of any column. */
int table_layers(const Table *table);

void table_free(Table *table);

#endif

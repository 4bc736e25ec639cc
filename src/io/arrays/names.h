/* Columns of text: names and labels. */
#ifndef IO_ARRAYS_NAMES_H
#define IO_ARRAYS_NAMES_H

#include "io/arrays/array.h"
#include "io/arrays/scanner.h"
#include "io/arrays/spool.h"

/* Adds the cell's text, and a NUL, to a pool of strings. */
void names_add(Buffer *pool, Cell cell);

/* The same, but a number gets one spelling, so that +1, 1 and 1.0 are one label. */
void names_add_label(Buffer *pool, Cell cell);
void names_add_number(Buffer *pool, double value);

/* Copies a pool of (rows, columns) strings into the arena, as (columns, rows). */
uf_status names_unpack(const Buffer *pool, size_t rows, size_t columns, const char *file, Arena *arena,
                       const char ***names, uf_error *error);

/* The number of different strings, or 0 if the memory runs out. */
size_t names_distinct(const char **names, size_t count);

#endif

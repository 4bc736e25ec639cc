/* The one place that works out a text table's layout: titles, header, names, and which columns are numbers.
 */
#ifndef IO_ARRAYS_LAYOUT_H
#define IO_ARRAYS_LAYOUT_H

#include "io/arrays/scanner.h"
#include "io/arrays/storage.h"

typedef enum ColumnRole {
    COLUMN_NUMBERS,
    COLUMN_WORDS, /* by the look of the first rows, which the others must bear out */
    COLUMN_TEXT,  /* whatever it holds: an index, labels, a column that was not asked for */
} ColumnRole;

typedef struct Layout {
    Scanner body; /* before the first row */
    size_t width;
    Cell *header;      /* (width), or NULL */
    ColumnRole *roles; /* (width) */
    size_t named;      /* the column that the source names as its variable or its labels, or `width` */
} Layout;

uf_status layout_find(Layout *layout, Scanner text, const Source *source, Arena *arena, uf_error *error);

/* Whether a column with these counts of each kind of cell is one of numbers, perhaps with strays. */
bool layout_is_numeric(size_t column, const size_t kinds[CELL_KINDS]);

#endif

/* Text as lines of cells. */
#ifndef IO_ARRAYS_SCANNER_H
#define IO_ARRAYS_SCANNER_H

#include <stdbool.h>
#include <stddef.h>

/* As a separator, a space stands for any run of spaces and tabs, and a line end for none at all. */
enum { SEPARATOR_BLANKS = ' ', SEPARATOR_NONE = '\n' };

typedef struct Scanner {
    const char *at, *end;
    size_t line; /* of `at`, from 1 */
    char separator;
    bool in_record; /* another cell follows on this line */
} Scanner;

/* Without its quotes and the blanks around it. Quotes inside it are still doubled. */
typedef struct Cell {
    const char *text;
    size_t length;
    bool quoted;
} Cell;

typedef enum CellKind {
    CELL_EMPTY,
    CELL_MISSING, /* NA, NaN, inf, #N/A */
    CELL_NUMBER,
    CELL_GARBLED, /* meant as a number: (1.5), 12%, 1,234.5, 1e999 */
    CELL_WORD,
    CELL_KINDS,
} CellKind;

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Leaves the current record, and moves past comments and empty rows to the next. False at the end. */
bool scanner_next_record(Scanner *scanner);

/* An empty cell once the record has ended. */
Cell scanner_next_cell(Scanner *scanner);

/* Reads `count` cells, or as many as are plain numbers with the decimal mark `mark`: the fast way through a
 * row. */
size_t scanner_next_numbers(Scanner *scanner, char mark, size_t count, double *values);

/* Sets `value` for a CELL_NUMBER, whose decimal mark may be a point or a comma. */
CellKind cell_parse(Cell cell, double *value);

/* Ignores the case of ASCII letters. */
bool cell_is(Cell cell, const char *text);

/* For "%.*s" in a message. */
#define CELL_QUOTE(cell) (int)((cell).length < 60 ? (cell).length : 60), (cell).text

#endif

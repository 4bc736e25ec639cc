#include "io/arrays/scanner.h"

#include "base/common.h"
#include "io/arrays/number.h"

#include <string.h>

static const char *const MISSING[] = {"na",   "n/a",  "nan",      "-nan",      "+nan", "null", "inf",
                                      "-inf", "+inf", "infinity", "-infinity", "?",    "<na>"};
static const char *const SPREADSHEET_ERRORS[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                                 "#REF!", "#NAME?",  "#NULL!"};
/* Beside ASCII: the typographic minus, no-break spaces, and the euro and pound signs. */
static const char *const NUMBER_DRESSING[] = {
    " ", ".", ",", "'", "(", ")", "$", "%", "+", "<", ">", "\u2212", "\u00a0", "\u202f", "\u20ac", "\u00a3"};

/* The length of the first of `words` that starts the text, or 0. */
static size_t prefix_among(const char *text, const char *end, const char *const *words, int count) {
    for (int i = 0; i < count; i++)
        if (*text == *words[i] && (size_t)(end - text) >= strlen(words[i]) &&
            memcmp(text, words[i], strlen(words[i])) == 0)
            return strlen(words[i]);
    return 0;
}

static bool is_padding(const Scanner *scanner, char c) {
    return c == ' ' || (c == '\t' && scanner->separator != '\t');
}

static inline const char *skip_padding(const Scanner *scanner, const char *at) {
    while (at < scanner->end && is_padding(scanner, *at))
        at++;
    return at;
}

static bool ends_cell(const Scanner *scanner, const char *at) {
    return at == scanner->end || *at == scanner->separator || is_line_end(*at) ||
           (*at == '\t' && scanner->separator == SEPARATOR_BLANKS);
}

/* Moves past the separator after a cell that stops at `after`. False if something else is there. */
static inline bool finish_cell(Scanner *scanner, const char *after) {
    const char *next = skip_padding(scanner, after);
    if (next == scanner->end || is_line_end(*next))
        scanner->in_record = false;
    else if (*next == scanner->separator)
        next++;
    else if (scanner->separator != SEPARATOR_BLANKS || next == after)
        return false;
    scanner->at = next;
    return true;
}

/* A row that starts with #N/A or #12 is data, and must not vanish. */
static bool is_comment(const char *at, const char *end) {
    if (*at != '#')
        return end - at >= 3 && memcmp(at, "```", 3) == 0;
    return !(at + 1 < end && at[1] >= '0' && at[1] <= '9') &&
           !prefix_among(at, end, SPREADSHEET_ERRORS, COUNT(SPREADSHEET_ERRORS));
}

static bool holds_record(const Scanner *scanner) {
    const char *at = skip_padding(scanner, scanner->at);
    if (at < scanner->end && is_comment(at, scanner->end))
        return false;
    while (at < scanner->end && *at && strchr(" \t,;\"", *at))
        at++;
    return at < scanner->end && !is_line_end(*at);
}

bool scanner_next_record(Scanner *scanner) {
    while (scanner->in_record)
        scanner_next_cell(scanner);
    while (!holds_record(scanner)) {
        const char *at = scanner->at, *end = scanner->end;
        while (at < end && !is_line_end(*at))
            at++;
        if (at == end)
            return false;
        scanner->at = at + 1 + (at + 1 < end && at[0] == '\r' && at[1] == '\n');
        scanner->line++;
    }
    scanner->in_record = true;
    return true;
}

static Cell trimmed(const char *text, const char *end, bool quoted) {
    while (text < end && (*text == ' ' || *text == '\t'))
        text++;
    while (text < end && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\0'))
        end--;
    return (Cell){text, (size_t)(end - text), quoted};
}

static const char *closing_quote(const char *at, const char *end) {
    while ((at = memchr(at, '"', (size_t)(end - at))) && at + 1 < end && at[1] == '"')
        at += 2;
    return at;
}

Cell scanner_next_cell(Scanner *scanner) {
    if (!scanner->in_record)
        return (Cell){.text = ""};
    const char *start = skip_padding(scanner, scanner->at);
    const char *stop = start < scanner->end && *start == '"' ? closing_quote(start + 1, scanner->end) : NULL;
    if (stop && finish_cell(scanner, stop + 1)) {
        for (const char *at = start; at < stop; at++)
            scanner->line += *at == '\n';
        return trimmed(start + 1, stop, true);
    }
    for (stop = start; !ends_cell(scanner, stop);)
        stop++;
    finish_cell(scanner, stop);
    return trimmed(start, stop, false);
}

size_t scanner_next_numbers(Scanner *scanner, char mark, size_t count, double *values) {
    Scanner local = *scanner; /* stays in registers */
    size_t done = 0;
    for (; done < count && local.in_record; done++) {
        const char *after = number_parse(skip_padding(&local, local.at), local.end, mark, &values[done]);
        if (!after || !finish_cell(&local, after))
            break;
    }
    *scanner = local;
    return done;
}

bool cell_is(Cell cell, const char *text) {
    return cell.length == strlen(text) && strncasecmp(cell.text, text, cell.length) == 0;
}

static bool is_garbled_number(const char *text, const char *end) {
    bool digits = false;
    for (const char *at = text; at < end;) {
        bool digit = *at >= '0' && *at <= '9', exponent = digits && (*at | ' ') == 'e' && at + 1 < end;
        bool minus = *at == '-' && (!digits || at + 1 == end || (at[-1] | ' ') == 'e'); /* not as in a date */
        size_t length =
            digit || exponent || minus ? 1 : prefix_among(at, end, NUMBER_DRESSING, COUNT(NUMBER_DRESSING));
        if (length == 0)
            return false;
        digits |= digit;
        at += length;
    }
    return digits;
}

CellKind cell_parse(Cell cell, double *value) {
    const char *end = cell.text + cell.length;
    if (cell.length == 0)
        return CELL_EMPTY;
    if (number_parse(cell.text, end, '.', value) == end || number_parse(cell.text, end, ',', value) == end)
        return CELL_NUMBER;
    if (prefix_among(cell.text, end, SPREADSHEET_ERRORS, COUNT(SPREADSHEET_ERRORS)))
        return CELL_MISSING;
    for (int i = 0; i < COUNT(MISSING); i++)
        if ((*cell.text | ' ') == *MISSING[i] && cell_is(cell, MISSING[i]))
            return CELL_MISSING;
    return is_garbled_number(cell.text, end) ? CELL_GARBLED : CELL_WORD;
}

#include "io/arrays/layout.h"

#include "base/common.h"
#include "base/error.h"
#include "io/arrays/sample.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NONE ((size_t)-1)

typedef enum Verdict { IS_DATA, IS_HEADER, IS_EITHER } Verdict;

static const char *const NAME_HEADINGS[] = {
    "id",     "index",   "name",    "names",   "gene",   "genes",       "probe",  "feature",
    "sample", "samples", "patient", "subject", "symbol", "description", "id_ref", "unnamed: 0"};
static const char *const NAME_ENDINGS[] = {"id", "name", "symbol", "description"};
static const char *const LABEL_HEADINGS[] = {"label", "labels", "class", "target"};

bool layout_is_numeric(size_t column, const size_t kinds[CELL_KINDS]) {
    size_t numbers = kinds[CELL_NUMBER] + kinds[CELL_GARBLED];
    return numbers > 0 &&
           numbers * (column == 0 ? 1 : 10) >= kinds[CELL_WORD]; /* a few names may be numbers */
}

static bool is_among(Cell cell, const char *const *words, int count) {
    for (int i = 0; i < count; i++)
        if (cell_is(cell, words[i]))
            return true;
    return false;
}

/* "id", "Gene", "sample_name": what people write above a column of names. */
static bool heads_names(Cell cell) {
    size_t start = cell.length;
    while (start > 0 && !strchr(" _.", cell.text[start - 1]))
        start--;
    Cell ending = {.text = cell.text + start, .length = cell.length - start};
    return is_among(cell, NAME_HEADINGS, COUNT(NAME_HEADINGS)) ||
           is_among(ending, NAME_ENDINGS, COUNT(NAME_ENDINGS));
}

static size_t count_digits(Cell cell) {
    size_t digits = 0;
    for (size_t i = 0; i < cell.length; i++)
        digits += cell.text[i] >= '0' && cell.text[i] <= '9';
    return digits;
}

static bool is_whole(Cell cell) {
    return cell.length > 0 && count_digits(cell) == cell.length;
}

static bool is_count(Cell cell, size_t count) {
    char text[24];
    snprintf(text, sizeof text, "%zu", count);
    return cell_is(cell, text);
}

static bool same_text(Cell a, Cell b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static bool column_is_numeric(const Sample *sample, size_t first, size_t column) {
    size_t kinds[CELL_KINDS] = {0};
    for (size_t i = first; i < sample->count; i++)
        kinds[sample_kind(sample, i, column)]++;
    return layout_is_numeric(column, kinds);
}

static size_t occurrences_below(const Sample *sample, size_t record, size_t column) {
    size_t count = 0;
    for (size_t i = record + 1; i < sample->count; i++)
        count += same_text(sample_cell(sample, i, column), sample_cell(sample, record, column));
    return count;
}

/* Whether the first column, from this record on, holds words or whole numbers that do not repeat. */
static bool starts_with_names(const Sample *sample, size_t first) {
    if (!column_is_numeric(sample, first, 0))
        return sample_kind(sample, first, 0) == CELL_WORD;
    for (size_t i = first; i < MIN(sample->count, first + 64); i++)
        if (!is_whole(sample_cell(sample, i, 0)) || occurrences_below(sample, i, 0))
            return false;
    return true;
}

/* R leaves out the cell above the row names, which are words, quoted, or 1, 2, 3. */
static bool is_short_header(const Sample *sample, size_t record) {
    const Record *r = &sample->records[record];
    Cell name = sample_cell(sample, record + 1, 0), first = sample_cell(sample, record, 0);
    if (r->filled + 1 != sample->filled || r->count >= sample->width ||
        !starts_with_names(sample, record + 1) || sample->records[record + 1].filled != sample->filled)
        return false;
    if (r->numbers == 0 && r->filled > 1)
        return true;
    if (r->numbers == 0) /* or a title */
        return name.quoted && first.quoted;
    return r->words == 0 && (name.quoted || !is_whole(name));
}

static bool spans_table(const Sample *sample, size_t record) {
    const Record *r = &sample->records[record];
    return is_short_header(sample, record) ||
           (r->count >= sample->filled && r->filled <= sample->width && r->filled + 1 >= sample->filled &&
            r->filled >= MIN(2, sample->filled));
}

/* "call" above A, P, A, A: the cell is not one of the few values that recur below it. */
static bool heads_categories(const Sample *sample, size_t record, size_t column) {
    size_t below = sample->count - record - 1, alike = 1 + occurrences_below(sample, record + 1, column);
    return below > 2 && alike < below && occurrences_below(sample, record, column) == 0 &&
           (alike > 1 || occurrences_below(sample, record + 2, column) > 0);
}

static Verdict judge_text_record(const Sample *sample, size_t record, const char *wanted) {
    if (record + 1 == sample->count)
        return IS_DATA;
    Cell corner = sample_cell(sample, record, 0);
    bool header = corner.length == 0 || heads_names(corner) || is_short_header(sample, record);
    for (size_t j = 0; j < sample->width && !header; j++) {
        Cell cell = sample_cell(sample, record, j);
        bool word = sample_kind(sample, record, j) == CELL_WORD;
        header = word && (heads_categories(sample, record, j) || (wanted && cell_is(cell, wanted)) ||
                          (occurrences_below(sample, record, j) == 0 &&
                           (is_among(cell, LABEL_HEADINGS, COUNT(LABEL_HEADINGS)) ||
                            column_is_numeric(sample, record + 1, j))));
    }
    return header ? IS_HEADER : IS_DATA;
}

/* How a record that holds numbers differs from the rows below it. */
typedef struct Contrast {
    size_t numeric;      /* columns of numbers, in which the record has: */
    size_t words;        /* words, */
    size_t whole;        /* whole numbers, each unlike the last, */
    size_t counting;     /* 0, 1, 2, and so on, */
    size_t over_decimal; /* something above a number with a decimal mark */
    bool categories;
} Contrast;

static Contrast contrast_with_body(const Sample *sample, size_t record, size_t first_column) {
    Contrast contrast = {0};
    Cell last = {.text = ""};
    for (size_t j = first_column; j < sample->width; j++) {
        Cell cell = sample_cell(sample, record, j), below = sample_cell(sample, record + 1, j);
        if (!column_is_numeric(sample, record + 1, j)) {
            contrast.categories |= heads_categories(sample, record, j);
            continue;
        }
        contrast.words += sample_kind(sample, record, j) == CELL_WORD;
        contrast.whole += is_whole(cell) && !same_text(cell, last);
        contrast.counting += contrast.counting == contrast.numeric && is_count(cell, contrast.numeric);
        contrast.over_decimal +=
            memchr(below.text, '.', below.length) || memchr(below.text, ',', below.length);
        contrast.numeric++;
        last = cell;
    }
    return contrast;
}

static Verdict judge_numeric_record(const Sample *sample, size_t record) {
    if (record + 1 == sample->count)
        return IS_DATA;
    Cell corner = sample_cell(sample, record, 0), name = sample_cell(sample, record + 1, 0);
    bool headed = corner.length == 0 || (heads_names(corner) && !heads_names(name));
    if (is_short_header(sample, record))
        return IS_HEADER;
    Contrast c = contrast_with_body(sample, record, headed);
    bool counts = c.counting == c.numeric, decimals = 2 * c.over_decimal > c.numeric;
    if (headed && starts_with_names(sample, record + 1) &&
        (corner.length || !is_whole(name) || counts || is_count(name, 0) || name.quoted ||
         (decimals && c.whole == c.numeric)))
        return IS_HEADER;
    if (2 * c.words > c.numeric)
        return IS_HEADER;
    if (sample_kind(sample, record, 0) == CELL_WORD)
        return c.whole == c.numeric && !count_digits(corner) && (decimals || c.categories) ? IS_HEADER
                                                                                           : IS_DATA;
    if (headed || !counts || c.numeric < 2)
        return IS_DATA;
    if (c.numeric == 2)
        return decimals ? IS_EITHER : IS_DATA;
    return c.over_decimal ? IS_HEADER : IS_EITHER;
}

/* The fullest line of words before `end`: a line of group names above it has gaps or repeats. */
static size_t find_word_header(const Sample *sample, size_t end) {
    size_t header = NONE, most = 0;
    for (size_t i = 0; i < end; i++) {
        if (sample->records[i].numbers || !sample->records[i].words || !spans_table(sample, i))
            continue;
        size_t names = 0;
        for (size_t j = 0; j < sample->width; j++)
            names += sample_cell(sample, i, j).length &&
                     !same_text(sample_cell(sample, i, j), sample_cell(sample, i, j + 1));
        if (names > most || sample->filled == 1) {
            most = names;
            header = i;
        }
    }
    return header;
}

/* A line above the table that is no title starts the body, so that its fault is reported. */
static size_t skip_titles(const Sample *sample, size_t end, bool has_header) {
    for (size_t i = 0; i < end; i++) {
        const Record *r = &sample->records[i];
        bool prose = r->words > 0 && (has_header || r->numbers == 0 ||
                                      (r->start.separator == SEPARATOR_BLANKS && r->words > 1));
        if (!prose)
            return i;
    }
    return end;
}

static uf_status find_header(const Sample *sample, const Source *source, size_t *header, size_t *body,
                             uf_error *error) {
    bool all_text = source->request.all_text;
    size_t first = 0;
    while (first < sample->count &&
           !((all_text || sample->records[first].numbers) && spans_table(sample, first)))
        first++;
    *header = all_text ? NONE : find_word_header(sample, first);
    if (*header == NONE && first < sample->count) {
        Verdict verdict = all_text ? judge_text_record(sample, first, source->variable)
                                   : judge_numeric_record(sample, first);
        if (verdict == IS_EITHER)
            return BAD_INPUT(
                error,
                "%s, line %zu counts 0, 1, ... and may be a header or data: put # before a header, "
                "or write its 0 as 0.0 if it is data",
                source->path, sample->records[first].start.line);
        *header = verdict == IS_HEADER ? first : NONE;
    }
    size_t top = *header == NONE ? first : *header;
    *body = skip_titles(sample, top, *header != NONE);
    if (*body < top)
        *header = NONE;
    else if (*header != NONE)
        *body = *header + 1;
    return *body < sample->count ? UF_OK : BAD_INPUT(error, "%s has no rows of numbers", source->path);
}

static uf_status find_named_column(Layout *layout, const char *path, const char *name, uf_error *error) {
    size_t matches = 0, used = 0;
    char listing[400] = "";
    for (size_t j = 0; layout->header && j < layout->width; j++) {
        if (same_text(layout->header[j], (Cell){.text = name, .length = strlen(name)})) {
            layout->named = j;
            matches++;
        }
        if (used < sizeof listing)
            used += snprintf(listing + used, sizeof listing - used, "%s%.*s", j ? ", " : ": ",
                             CELL_QUOTE(layout->header[j]));
    }
    if (matches > 1)
        return BAD_INPUT(error, "%s has %zu columns named '%s'; give the number of one", path, matches, name);
    char *end = NULL;
    size_t number = strtoul(name, &end, 10);
    if (!matches && !*end && number >= 1 && number <= layout->width)
        layout->named = number - 1;
    if (layout->named == layout->width)
        return BAD_INPUT(error, "%s has no column '%s' among its %zu%s%s", path, name, layout->width, listing,
                         used < sizeof listing ? "" : "...");
    return UF_OK;
}

static void assign_roles(Layout *layout, const Sample *sample, size_t body, const Source *source) {
    const Cell *corner = layout->header;
    bool indexed = corner && layout->width > 1 &&
                   (corner->length == 0 || (heads_names(*corner) && starts_with_names(sample, body)));
    for (size_t j = 0; j < layout->width; j++) {
        bool named = j == layout->named, set_aside = source->variable ? !named : named || (j == 0 && indexed);
        if (source->request.all_text || set_aside)
            layout->roles[j] = COLUMN_TEXT;
        else
            layout->roles[j] = named || column_is_numeric(sample, body, j) ? COLUMN_NUMBERS : COLUMN_WORDS;
    }
}

static uf_status describe(Layout *layout, const Sample *sample, const Source *source, Arena *arena,
                          uf_error *error) {
    size_t header = NONE, body = 0, width = sample->width;
    uf_status status = find_header(sample, source, &header, &body, error);
    if (status != UF_OK)
        return status;
    *layout =
        (Layout){sample->records[body].start, width, header == NONE ? NULL : ARENA_NEW(arena, Cell, width),
                 ARENA_NEW(arena, ColumnRole, width), width};
    layout->body.in_record = false;
    if (arena->failed)
        return OUT_OF_MEMORY(error);
    size_t shift = layout->header && is_short_header(sample, header);
    for (size_t j = 0; layout->header && j < width; j++)
        layout->header[j] = j < shift ? (Cell){.text = ""} : sample_cell(sample, header, j - shift);
    const char *name = source->variable ? source->variable : source->request.label_column;
    if (name && (status = find_named_column(layout, source->path, name, error)) != UF_OK)
        return status;
    assign_roles(layout, sample, body, source);
    return UF_OK;
}

uf_status layout_find(Layout *layout, Scanner text, const Source *source, Arena *arena, uf_error *error) {
    Sample sample;
    uf_status status = sample_take(&sample, text, source->request.all_text)
                           ? describe(layout, &sample, source, arena, error)
                           : OUT_OF_MEMORY(error);
    sample_free(&sample);
    return status;
}

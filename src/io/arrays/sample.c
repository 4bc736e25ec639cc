#include "io/arrays/sample.h"

#include "base/common.h"

#include <string.h>

enum { SAMPLE_RECORDS = 64, SAMPLE_BYTES = 1 << 16, LONG_RECORDS = 4, TRIAL_CELLS = 256 };

/* How a separator splits the later records, where titles and headers have ended. */
typedef struct Trial {
    char separator;
    size_t records, split, numbers, words;
    bool even; /* into the same number of cells */
} Trial;

/* The layout asks for a cell's kind many times. */
typedef struct KnownCell {
    Cell cell;
    CellKind kind;
} KnownCell;

static bool sample_is_full(size_t records, size_t bytes) {
    return records >= SAMPLE_RECORDS || (records >= LONG_RECORDS && bytes > SAMPLE_BYTES);
}

/* Tallies the first `limit` cells, and keeps them if `cells` is given. */
static Record read_record(Scanner *scanner, size_t limit, Buffer *cells) {
    Record record = {.start = *scanner, .first_cell = cells ? cells->size / sizeof(KnownCell) : 0};
    while (scanner->in_record && record.count < limit) {
        Cell cell = scanner_next_cell(scanner);
        double value = 0;
        CellKind kind = cell_parse(cell, &value);
        record.count++;
        record.filled = kind == CELL_EMPTY ? record.filled : record.count;
        record.numbers += kind == CELL_NUMBER;
        record.words += kind == CELL_WORD || kind == CELL_GARBLED;
        if (cells)
            buffer_append(cells, &(KnownCell){cell, kind}, sizeof(KnownCell));
    }
    return record;
}

static Trial try_separator(Scanner scanner, char separator) {
    const char *start = scanner.at;
    scanner.separator = separator;
    Record records[SAMPLE_RECORDS];
    size_t count = 0;
    while (scanner_next_record(&scanner) && !sample_is_full(count, (size_t)(scanner.at - start)))
        records[count++] = read_record(&scanner, TRIAL_CELLS, NULL);
    Trial trial = {.separator = separator, .even = true};
    for (size_t i = count / 2; i < count; i++) {
        trial.records++;
        trial.split += records[i].count > 1;
        trial.numbers += records[i].numbers;
        trial.words += records[i].words;
        trial.even &= records[i].count == records[count - 1].count;
    }
    return trial;
}

static bool splits(Trial trial) {
    return trial.split > 0 && 2 * trial.split >= trial.records;
}

/* The one that uncovers most numbers. Blanks also stand inside names, so they must leave fewer words as well.
 */
static char choose_separator(Scanner text, bool all_text) {
    Trial best = {.separator = SEPARATOR_NONE};
    for (const char *separator = "\t;,|"; *separator; separator++) {
        if (!memchr(text.at, *separator, MIN((size_t)(text.end - text.at), SAMPLE_BYTES)))
            continue;
        Trial trial = try_separator(text, *separator);
        if (splits(trial) && (!splits(best) || trial.numbers > best.numbers))
            best = trial;
    }
    if (splits(best) && (all_text || best.words == 0))
        return best.separator;
    Trial blanks = try_separator(text, SEPARATOR_BLANKS);
    bool better =
        splits(best) ? blanks.words < best.words && blanks.numbers >= best.numbers : !all_text || blanks.even;
    return splits(blanks) && better ? blanks.separator : best.separator;
}

/* The commonest count among the last records; of equals, the first, so that a cut-off last line is the odd
 * one. */
static size_t usual_width(const Sample *sample) {
    size_t first = sample->count - MIN((sample->count + 1) / 2 + (sample->count > 2), SAMPLE_RECORDS),
           width = 0, most = 0;
    for (size_t i = first; i < sample->count; i++) {
        size_t votes = 0;
        for (size_t k = first; k < sample->count; k++)
            votes += sample->records[k].count == sample->records[i].count
                         ? 1 + (sample->records[k].numbers > 0)
                         : 0;
        if (votes > most) {
            most = votes;
            width = sample->records[i].count;
        }
    }
    return width;
}

bool sample_take(Sample *sample, Scanner text, bool all_text) {
    *sample = (Sample){0};
    text.separator = choose_separator(text, all_text);
    for (const char *start = text.at; scanner_next_record(&text); sample->count++) {
        if (!all_text && sample_is_full(sample->count, (size_t)(text.at - start)))
            break;
        Record record = read_record(&text, (size_t)-1, &sample->cell_buffer);
        buffer_append(&sample->record_buffer, &record, sizeof record);
    }
    if (sample->cell_buffer.failed || sample->record_buffer.failed)
        return false;
    sample->records = sample->record_buffer.data;
    sample->width = usual_width(sample);
    for (size_t i = 0; i < sample->count; i++)
        if (sample->records[i].count == sample->width)
            sample->filled = MAX(sample->filled, sample->records[i].filled);
    return true;
}

void sample_free(Sample *sample) {
    buffer_free(&sample->cell_buffer);
    buffer_free(&sample->record_buffer);
}

static KnownCell known_cell(const Sample *sample, size_t record, size_t column) {
    if (record >= sample->count || column >= sample->records[record].count)
        return (KnownCell){{.text = ""}, CELL_EMPTY};
    return ((const KnownCell *)sample->cell_buffer.data)[sample->records[record].first_cell + column];
}

Cell sample_cell(const Sample *sample, size_t record, size_t column) {
    return known_cell(sample, record, column).cell;
}

CellKind sample_kind(const Sample *sample, size_t record, size_t column) {
    return known_cell(sample, record, column).kind;
}

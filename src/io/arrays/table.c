/* Reads a table's rows in one pass: numbers into a spool, and text into a pool. */
#include "io/arrays/table.h"

#include "base/error.h"
#include "io/arrays/layout.h"
#include "io/arrays/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Place {
    Cell cell;
    size_t line, column; /* line 0: nowhere */
} Place;

/* What a column that is not read as numbers turned out to hold. */
typedef struct Census {
    size_t kinds[CELL_KINDS];
    Place first_stray; /* not a number */
} Census;

typedef struct Table {
    const Source *source;
    Layout layout;
    size_t rows, numeric_columns;
    size_t least_width; /* through the last column of numbers */
    size_t *runs;       /* (width) columns of numbers from this one on */
    double *row;
    Census *census; /* (width - numeric_columns) */
    char mark;      /* the decimal mark, once a cell has shown it */
    Place unsure;   /* 1,234 or 1.234, with no sign yet of whether its mark is decimal */
    char unsure_mark;
    double largest_whole; /* among the numbers without a mark, until the table has shown one */
    Place total;          /* in the latest row */
    Buffer pool;
} Table;

static uf_status refuse(const Table *table, Place place, const char *cause, uf_error *error) {
    char name[80] = "";
    if (table->layout.header && table->layout.header[place.column].length)
        snprintf(name, sizeof name, " (%.*s)", CELL_QUOTE(table->layout.header[place.column]));
    return BAD_INPUT(error, "%s, line %zu, column %zu%s: '%.*s' %s", table->source->path, place.line,
                     place.column + 1, name, CELL_QUOTE(place.cell), cause);
}

static uf_status refuse_stray(const Table *table, Place place, uf_error *error) {
    double value = 0;
    switch (cell_parse(place.cell, &value)) {
    case CELL_EMPTY:
        return refuse(table, place, "is an empty cell; missing values must be filled in or removed", error);
    case CELL_MISSING:
        return refuse(table, place, "is a missing or infinite value; fill it in or remove it", error);
    case CELL_GARBLED:
        return refuse(table, place, "is not a plain number within range, such as -1234.5 or 2e-3", error);
    default: return refuse(table, place, "is not a number, but others in its column are", error);
    }
}

static uf_status refuse_ragged(const Table *table, Scanner row, uf_error *error) {
    size_t line = row.line, count = 0;
    for (; row.in_record; count++)
        scanner_next_cell(&row);
    return BAD_INPUT(
        error, "%s, line %zu has %zu cell%s where other rows have %zu: the table is ragged or truncated",
        table->source->path, line, count, count == 1 ? "" : "s", table->layout.width);
}

static bool may_group_thousands(Cell cell, const char *mark) {
    const char *first = cell.text + (*cell.text == '-' || *cell.text == '+');
    return cell.text + cell.length - mark == 4 && mark - first >= 1 && mark - first <= 3 && *first != '0';
}

static void note_wholes(Table *table, const double *values, size_t count) {
    for (size_t i = 0; !table->mark && i < count; i++)
        if (fabs(values[i]) > table->largest_whole)
            table->largest_whole = fabs(values[i]);
}

/* One table has one decimal mark. Between the cells, semicolons are the sign of a decimal comma, and commas
 * of a decimal point. */
static uf_status note_decimal_mark(Table *table, Place place, double value, uf_error *error) {
    const char *mark = memchr(place.cell.text, ',', place.cell.length);
    if (!mark && !(mark = memchr(place.cell.text, '.', place.cell.length))) {
        note_wholes(table, &value, 1);
        return UF_OK;
    }
    char earlier = table->mark ? table->mark : table->unsure_mark;
    if (earlier && earlier != *mark)
        return refuse(table, place,
                      "mixes decimal points and commas in one table; use one, and no thousands separators",
                      error);
    if (table->layout.body.separator == (*mark == ',' ? ';' : ',') ||
        !may_group_thousands(place.cell, mark)) {
        table->mark = *mark;
    } else if (!earlier) {
        table->unsure = place;
        table->unsure_mark = *mark;
    }
    return UF_OK;
}

/* A point is taken as decimal, unless it stands among whole numbers that reach the hundreds and stop there.
 */
static bool mark_is_in_doubt(const Table *table) {
    bool hundreds = table->largest_whole >= 100 && table->largest_whole < 1000;
    return !table->mark && (table->unsure_mark == ',' || (table->unsure_mark == '.' && hundreds));
}

static uf_status read_number(Table *table, Place place, double *value, uf_error *error) {
    return cell_parse(place.cell, value) == CELL_NUMBER ? note_decimal_mark(table, place, *value, error)
                                                        : refuse_stray(table, place, error);
}

static void read_text(Table *table, Place place, Census *census) {
    double value = 0;
    CellKind kind = cell_parse(place.cell, &value);
    census->kinds[kind]++;
    if (kind != CELL_NUMBER && !census->first_stray.line)
        census->first_stray = place;
    if (place.column == table->layout.named) {
        names_add_label(&table->pool, place.cell);
        return;
    }
    if (census == table->census && (cell_is(place.cell, "total") || cell_is(place.cell, "totals")))
        table->total = place;
    names_add(&table->pool, place.cell);
}

/* The mark for the fast path. Until the table has shown its own, that path takes only whole numbers. */
static char fast_mark(const Table *table) {
    return table->mark && table->mark != table->layout.body.separator ? table->mark : '0';
}

static uf_status read_row(Table *table, Scanner *scanner, uf_error *error) {
    const Scanner start = *scanner;
    double *value = table->row;
    Census *census = table->census;
    table->total.line = 0;
    for (size_t j = 0; j < table->layout.width;) {
        size_t run =
            table->runs[j] ? scanner_next_numbers(scanner, fast_mark(table), table->runs[j], value) : 0;
        note_wholes(table, value, run);
        value += run;
        j += run;
        if (run)
            continue;
        if (!scanner->in_record && j < table->least_width)
            return refuse_ragged(table, start, error);
        Place place = {scanner_next_cell(scanner), start.line, j};
        uf_status status = UF_OK;
        if (table->runs[j++])
            status = read_number(table, place, value++, error);
        else
            read_text(table, place, census++);
        if (status != UF_OK)
            return status;
    }
    while (scanner->in_record)
        if (scanner_next_cell(scanner).length)
            return refuse_ragged(table, start, error);
    return UF_OK;
}

static bool is_blank(const Table *table, const Census *census, size_t column) {
    return census->kinds[CELL_EMPTY] == table->rows &&
           !(table->layout.header && table->layout.header[column].length);
}

/* No column of numbers may pass for text, nor may one whose values are all missing. */
static uf_status check_whole_table(const Table *table, uf_error *error) {
    const Census *census = table->census;
    for (size_t j = 0; j < table->layout.width; census += !table->runs[j++]) {
        if (table->layout.roles[j] != COLUMN_WORDS)
            continue;
        bool margin =
            is_blank(table, census, j) && (table->layout.header || j == 0 || j >= table->least_width);
        if (!margin && (layout_is_numeric(j, census->kinds) || census->kinds[CELL_WORD] == 0))
            return refuse_stray(table, census->first_stray, error);
    }
    if (mark_is_in_doubt(table))
        return refuse(
            table, table->unsure,
            "may have a decimal mark or a thousands separator; remove the separators, or add a 0 to "
            "the decimals",
            error);
    if (table->total.line)
        return refuse(table, table->total, "marks a row of totals, which is not data; remove it", error);
    if (table->numeric_columns == 0 && !table->source->request.all_text)
        return BAD_INPUT(error, "%s has no column of numbers", table->source->path);
    return UF_OK;
}

static bool prepare(Table *table, Arena *arena) {
    size_t width = table->layout.width;
    table->runs = ARENA_NEW(arena, size_t, width + 1);
    if (!table->runs)
        return false;
    for (size_t j = width; j-- > 0;)
        if (table->layout.roles[j] == COLUMN_NUMBERS) {
            table->runs[j] = table->runs[j + 1] + 1;
            table->least_width = table->numeric_columns++ ? table->least_width : j + 1;
        }
    table->row = ARENA_NEW(arena, double, table->numeric_columns);
    table->census = ARENA_NEW(arena, Census, width - table->numeric_columns);
    return table->row && table->census;
}

static uf_status read_rows(Table *table, Text *text, Spool *numbers, uf_error *error) {
    for (Scanner scanner = table->layout.body; scanner_next_record(&scanner); table->rows++) {
        uf_status status = read_row(table, &scanner, error);
        if (status != UF_OK)
            return status;
        spool_append(numbers, table->row, table->numeric_columns * sizeof *table->row);
        if (numbers->failed)
            return FAILED(error, "%s: " SPOOL_FAILURE, table->source->path);
        text_release(text, scanner.at);
    }
    return check_whole_table(table, error);
}

static uf_status unpack_header(const Table *table, Arena *arena, const char ***names, uf_error *error) {
    Buffer pool = {0};
    for (size_t j = 0; j < table->layout.width; j++)
        names_add(&pool, table->layout.header[j]);
    uf_status status = names_unpack(&pool, table->layout.width, 1, table->source->path, arena, names, error);
    buffer_free(&pool);
    return status;
}

/* The first text column whose values are all different, or else words with repeats in the first column. */
static const char **choose_row_names(const Array *array, const char **first_column) {
    for (size_t j = 0; j < array->text_column_count; j++)
        if (names_distinct(array->text_columns[j].cells, array->rows) == array->rows)
            return array->text_columns[j].cells;
    return first_column && 2 * names_distinct(first_column, array->rows) > array->rows ? first_column : NULL;
}

static uf_status publish_names(const Table *table, Array *array, uf_error *error) {
    const Layout *layout = &table->layout;
    Arena *arena = &array->storage->arena;
    size_t text_count = layout->width - table->numeric_columns, numeric = 0;
    const char **cells = NULL, **header = NULL;
    uf_status status =
        names_unpack(&table->pool, table->rows, text_count, table->source->path, arena, &cells, error);
    if (status == UF_OK && layout->header)
        status = unpack_header(table, arena, &header, error);
    TextColumn *columns = ARENA_NEW(arena, TextColumn, text_count);
    if (status != UF_OK || !columns)
        return status != UF_OK ? status : OUT_OF_MEMORY(error);
    for (size_t j = 0; j < layout->width; j++) {
        const char **column = cells + (j - numeric) * table->rows;
        if (table->runs[j]) {
            if (header)
                header[numeric] = header[j];
            numeric++;
        } else if (j == layout->named) {
            array->labels = column;
        } else if (!is_blank(table, &table->census[j - numeric], j)) {
            const char *name = header && *header[j] ? header[j] : arena_printf(arena, "%zu", j + 1);
            columns[array->text_column_count++] = (TextColumn){name, column};
        }
    }
    array->column_names = header;
    array->text_columns = columns;
    array->row_names = choose_row_names(
        array, array->text_column_count && !table->runs[0] && columns->cells == cells ? cells : NULL);
    return UF_OK;
}

static bool spooled_read(const Array *array, Tile tile, double *values) {
    for (size_t i = 0; i < tile.lines; i++) {
        size_t first = (tile.line + i) * array->columns + tile.offset;
        if (!spool_read(array->storage->state, first * sizeof *values, values + i * tile.width,
                        tile.width * sizeof *values))
            return false;
    }
    return true;
}

static void spooled_close(void *state) {
    spool_free(state);
}

uf_status table_read(Array *array, Text *text, const Source *source, uf_error *error) {
    Storage *storage = array->storage;
    Spool *numbers = ARENA_NEW(&storage->arena, Spool, 1);
    if (!numbers)
        return OUT_OF_MEMORY(error);
    storage->state = numbers;
    storage->read = spooled_read;
    storage->close = spooled_close;
    Arena scratch = {0};
    Table table = {.source = source};
    uf_status status = layout_find(&table.layout, text->start, source, &scratch, error);
    if (status == UF_OK)
        status = prepare(&table, &scratch) ? read_rows(&table, text, numbers, error) : OUT_OF_MEMORY(error);
    array->format = FORMAT_TABLE;
    array->rows = table.rows;
    array->columns = table.numeric_columns;
    if (status == UF_OK)
        status = publish_names(&table, array, error);
    buffer_free(&table.pool);
    arena_free(&scratch);
    return status;
}

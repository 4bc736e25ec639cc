/* One sample a line: label index:value index:value ... */
#include "base/error.h"
#include "io/arrays/names.h"
#include "io/arrays/number.h"
#include "io/arrays/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    int index;
    double value;
} Entry;

typedef struct Libsvm {
    Buffer start, index, value;
    Buffer row, labels;
} Libsvm;

/* The text after "index:", or NULL. Indices too large for an int come out as INT_MAX. */
static const char *parse_index(Cell cell, int *index) {
    long long number = 0;
    size_t i = 0;
    for (; i < cell.length && cell.text[i] >= '0' && cell.text[i] <= '9'; i++)
        number = number < INT_MAX ? number * 10 + (cell.text[i] - '0') : number;
    *index = number < INT_MAX ? (int)number : INT_MAX;
    return i > 0 && i < cell.length && cell.text[i] == ':' ? cell.text + i + 1 : NULL;
}

static bool is_query(Cell cell) {
    return cell.length > 4 && memcmp(cell.text, "qid:", 4) == 0;
}

/* By the first line that has more than a label. A time such as 12:30:00 is no entry. */
bool libsvm_recognise(Scanner scanner) {
    for (int tries = 0; tries < 1000 && scanner_next_record(&scanner); tries++) {
        Cell label = scanner_next_cell(&scanner), cell = scanner_next_cell(&scanner);
        int index = 0;
        const char *value = parse_index(cell, &index);
        if (memchr(label.text, ',', label.length) || memchr(label.text, ';', label.length))
            return false;
        if (cell.length)
            return is_query(cell) ||
                   (value && !memchr(value, ':', (size_t)(cell.text + cell.length - value)) &&
                    !memchr(cell.text, ',', cell.length));
    }
    return false;
}

static int compare_entries(const void *a, const void *b) {
    return ((const Entry *)a)->index - ((const Entry *)b)->index;
}

static uf_status read_entries(Libsvm *file, const char *name, Scanner *scanner, uf_error *error) {
    bool sorted = true;
    file->row.size = 0;
    for (int last = -1; scanner->in_record;) {
        Cell cell = scanner_next_cell(scanner);
        if (cell.length && *cell.text == '#')
            break;
        if (is_query(cell))
            continue;
        Entry entry = {0};
        const char *value = parse_index(cell, &entry.index), *end = cell.text + cell.length;
        if (!value || number_parse(value, end, '.', &entry.value) != end || entry.index == INT_MAX)
            return BAD_INPUT(
                error, "%s, line %zu: '%.*s' is not index:value with an index below %d and a finite value",
                name, scanner->line, CELL_QUOTE(cell), INT_MAX);
        sorted &= entry.index > last;
        last = entry.index;
        buffer_append(&file->row, &entry, sizeof entry);
    }
    if (file->row.failed)
        return OUT_OF_MEMORY(error);
    if (!sorted)
        qsort(file->row.data, file->row.size / sizeof(Entry), sizeof(Entry), compare_entries);
    return UF_OK;
}

static uf_status read_sample(Libsvm *file, const char *name, Scanner *scanner, uf_error *error) {
    Cell label = scanner_next_cell(scanner);
    if (memchr(label.text, ':', label.length))
        return BAD_INPUT(error, "%s, line %zu starts with '%.*s', not with a label", name, scanner->line,
                         CELL_QUOTE(label));
    names_add_label(&file->labels, label);
    uf_status status = read_entries(file, name, scanner, error);
    const Entry *entries = file->row.data;
    for (size_t k = 0; status == UF_OK && k < file->row.size / sizeof *entries; k++) {
        if (k > 0 && entries[k].index == entries[k - 1].index)
            return BAD_INPUT(error, "%s, line %zu has the index %d twice", name, scanner->line,
                             entries[k].index);
        buffer_append(&file->index, &entries[k].index, sizeof(int));
        buffer_append(&file->value, &entries[k].value, sizeof(double));
    }
    buffer_append(&file->start, &(size_t){file->index.size / sizeof(int)}, sizeof(size_t));
    return status;
}

static void count_from_zero(Array *array, int *index, size_t entries) {
    array->first_index = 1;
    for (size_t k = 0; k < entries; k++)
        array->first_index &= index[k] > 0;
    for (size_t k = 0; k < entries; k++) {
        index[k] -= array->first_index;
        if ((size_t)index[k] >= array->columns)
            array->columns = (size_t)index[k] + 1;
    }
}

static void libsvm_close(void *state) {
    Libsvm *file = state;
    buffer_free(&file->start);
    buffer_free(&file->index);
    buffer_free(&file->value);
    buffer_free(&file->row);
    buffer_free(&file->labels);
}

uf_status libsvm_read(Array *array, Text *text, uf_error *error) {
    Storage *storage = array->storage;
    Libsvm *file = ARENA_NEW(&storage->arena, Libsvm, 1);
    if (!file)
        return OUT_OF_MEMORY(error);
    storage->state = file;
    storage->read = sparse_read;
    storage->close = libsvm_close;
    buffer_append(&file->start, &(size_t){0}, sizeof(size_t));
    for (Scanner scanner = text->start; scanner_next_record(&scanner); array->rows++) {
        uf_status status = read_sample(file, array->name, &scanner, error);
        if (status != UF_OK)
            return status;
        text_release(text, scanner.at);
    }
    if (file->start.failed || file->index.failed || file->value.failed)
        return OUT_OF_MEMORY(error);
    count_from_zero(array, file->index.data, file->index.size / sizeof(int));
    if (array->columns == 0)
        return BAD_INPUT(error, "%s has labels but no index:value entries", array->name);
    array->format = FORMAT_LIBSVM;
    array->sparse = true;
    storage->sparse = (SparseLines){file->start.data, file->index.data, file->value.data};
    return names_unpack(&file->labels, array->rows, 1, array->name, &storage->arena, &array->labels, error);
}

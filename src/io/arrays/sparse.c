#include "base/error.h"
#include "io/arrays/storage.h"

#include <limits.h>
#include <string.h>

static size_t first_entry_from(const SparseLines *lines, size_t line, size_t offset) {
    size_t low = lines->start[line], high = lines->start[line + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((size_t)lines->index[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sparse_read(const Array *array, Tile tile, double *values) {
    const SparseLines *lines = &array->storage->sparse;
    memset(values, 0, tile.lines * tile.width * sizeof *values);
    for (size_t i = 0; i < tile.lines; i++, values += tile.width) {
        size_t end = first_entry_from(lines, tile.line + i, tile.offset + tile.width);
        for (size_t k = first_entry_from(lines, tile.line + i, tile.offset); k < end; k++)
            values[lines->index[k] - tile.offset] = lines->value[k];
    }
    return true;
}

static bool allocate_lines(Arena *arena, size_t count, size_t entries, SparseLines *lines) {
    *lines = (SparseLines){ARENA_NEW(arena, size_t, count + 2), ARENA_NEW(arena, int, entries),
                           ARENA_NEW(arena, double, entries)};
    return lines->start && lines->index && lines->value;
}

static bool compress(const double *dense, size_t count, size_t length, Arena *arena, SparseLines *lines) {
    size_t entries = 0;
    for (size_t k = 0; k < count * length; k++)
        entries += dense[k] != 0;
    if (!allocate_lines(arena, count, entries, lines))
        return false;
    for (size_t i = 0, k = 0; i < count; i++, dense += length) {
        for (size_t j = 0; j < length; j++)
            if (dense[j] != 0) {
                lines->index[k] = (int)j;
                lines->value[k++] = dense[j];
            }
        lines->start[i + 1] = k;
    }
    return true;
}

/* A counting sort by index. While it fills, start[j + 1] is where line j's next entry goes. */
static void transpose(const SparseLines *from, size_t count, size_t length, SparseLines *to) {
    for (size_t k = 0; k < from->start[count]; k++)
        to->start[(size_t)from->index[k] + 2]++;
    for (size_t j = 2; j <= length; j++)
        to->start[j] += to->start[j - 1];
    for (size_t i = 0; i < count; i++)
        for (size_t k = from->start[i]; k < from->start[i + 1]; k++) {
            size_t place = to->start[(size_t)from->index[k] + 1]++;
            to->index[place] = (int)i;
            to->value[place] = from->value[k];
        }
}

static uf_status load_from_dense(Array *array, ArrayAxis axis, Arena *arena, SparseLines *lines,
                                 uf_error *error) {
    Arena scratch = {0};
    double *dense = NULL;
    uf_status status = array_load(array, axis, &scratch, &dense, error);
    if (status == UF_OK &&
        !compress(dense, array_count(array, axis), array_length(array, axis), arena, lines))
        status = OUT_OF_MEMORY(error);
    arena_free(&scratch);
    return status;
}

uf_status array_load_sparse(Array *array, ArrayAxis axis, Arena *arena, SparseLines *lines, uf_error *error) {
    size_t count = array_count(array, axis), length = array_length(array, axis);
    if (length > INT_MAX)
        return BAD_INPUT(error, "%s: a sparse matrix has at most %d rows and columns", array->name, INT_MAX);
    if (!array->sparse)
        return load_from_dense(array, axis, arena, lines, error);
    const Storage *storage = array->storage;
    size_t entries = storage->sparse.start[array_count(array, storage->axis)];
    uf_status status = storage_check_memory(
        array, (double)count * sizeof(size_t) + (double)entries * (sizeof(int) + sizeof(double)), error);
    if (status != UF_OK)
        return status;
    if (!allocate_lines(arena, count, entries, lines))
        return OUT_OF_MEMORY(error);
    if (axis != storage->axis) {
        transpose(&storage->sparse, length, count, lines);
    } else if (entries) {
        memcpy(lines->start, storage->sparse.start, (count + 1) * sizeof *lines->start);
        memcpy(lines->index, storage->sparse.index, entries * sizeof *lines->index);
        memcpy(lines->value, storage->sparse.value, entries * sizeof *lines->value);
    }
    return UF_OK;
}

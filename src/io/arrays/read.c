/* Blocks and whole matrices from a storage's tiles, checked and turned the way that the caller wants. */
#include "base/common.h"
#include "base/elementary.h"
#include "base/error.h"
#include "io/arrays/storage.h"

#include <float.h>
#include <math.h>

enum { TILE_VALUES = 1 << 16, TILE_MIN_LINES = 16 };

/* Where entry (line, offset) of the region goes. One of the two pointers is set. */
typedef struct Target {
    float *floats;
    double *doubles;
    size_t line_stride, offset_stride;
} Target;

WIDE_LOOPS static bool all_within(const double *values, size_t count, double limit) {
    size_t faults = 0;
    for (size_t i = 0; i < count; i++)
        faults += !(fabs(values[i]) <= limit);
    return faults == 0;
}

static uf_status check_tile(const Array *array, Tile tile, double limit, uf_error *error) {
    const double *values = array->storage->tile;
    if (all_within(values, tile.lines * tile.width, limit))
        return UF_OK;
    size_t i = 0;
    while (fabs(values[i]) <= limit)
        i++;
    return storage_refuse_value(array, tile.line + i / tile.width, tile.offset + i % tile.width, values[i],
                                error);
}

static void store_run(Target target, size_t at, const double *values, size_t stride, size_t count) {
    if (target.floats)
        for (size_t i = 0; i < count; i++)
            target.floats[at + i] = (float)values[i * stride];
    else if (target.doubles)
        for (size_t i = 0; i < count; i++)
            target.doubles[at + i] = values[i * stride];
}

static void store_tile(Target target, size_t at, Tile tile, const double *values) {
    if (target.offset_stride == 1 && target.line_stride >= tile.width)
        for (size_t i = 0; i < tile.lines; i++)
            store_run(target, at + i * target.line_stride, values + i * tile.width, 1, tile.width);
    else
        for (size_t j = 0; j < tile.width; j++)
            store_run(target, at + j * target.offset_stride, values + j, tile.width, tile.lines);
}

static uf_status read_lines(Array *array, ArrayAxis axis, size_t first, size_t count, Target target,
                            uf_error *error) {
    Storage *storage = array->storage;
    if (!storage->tile && !(storage->tile = ARENA_NEW(&storage->arena, double, TILE_VALUES)))
        return OUT_OF_MEMORY(error);
    size_t length = array_length(array, axis);
    bool along = axis == storage->axis;
    Tile region = along ? (Tile){first, count, 0, length} : (Tile){0, length, first, count};
    target.line_stride = along ? length : 1;
    target.offset_stride = along ? 1 : length;
    size_t width = MAX(1, MIN(region.width, TILE_VALUES / TILE_MIN_LINES)), lines = TILE_VALUES / width;
    for (size_t i = 0; i < region.lines; i += lines)
        for (size_t j = 0; j < region.width; j += width) {
            Tile tile = {region.line + i, MIN(lines, region.lines - i), region.offset + j,
                         MIN(width, region.width - j)};
            if (!storage->read(array, tile, storage->tile))
                return BAD_INPUT(error,
                                 "%s: cannot read from %s %zu on: the file is damaged, or compressed in an "
                                 "unknown way",
                                 array->name, storage->axis == AXIS_ROWS ? "row" : "column", tile.line + 1);
            uf_status status = check_tile(array, tile, target.floats ? FLT_MAX : DBL_MAX, error);
            if (status != UF_OK)
                return status;
            store_tile(target, i * target.line_stride + j * target.offset_stride, tile, storage->tile);
        }
    return UF_OK;
}

uf_status array_read(Array *array, ArrayAxis axis, size_t first, size_t count, float *block,
                     uf_error *error) {
    size_t total = array_count(array, axis);
    if (first > total || count > total - first)
        return BAD_INPUT(error, "%s has only %zu %s", array->name, total,
                         axis == AXIS_ROWS ? "rows" : "columns");
    return read_lines(array, axis, first, count, (Target){.floats = block}, error);
}

uf_status array_load(Array *array, ArrayAxis axis, Arena *arena, double **values, uf_error *error) {
    uf_status status =
        storage_check_memory(array, (double)array->rows * (double)array->columns * sizeof(double), error);
    if (status != UF_OK)
        return status;
    *values = ARENA_NEW(arena, double, array->rows * array->columns);
    if (!*values)
        return OUT_OF_MEMORY(error);
    return read_lines(array, axis, 0, array_count(array, axis), (Target){.doubles = *values}, error);
}

uf_status array_sample_axis(const Array *array, size_t length, ArrayAxis *axis, uf_error *error) {
    bool rows_fit = array->columns == length, columns_fit = array->rows == length;
    if (!rows_fit && !columns_fit)
        return BAD_INPUT(error, "%s is %zu x %zu, but a sample must have %zu values, in a row or in a column",
                         array->name, array->rows, array->columns, length);
    *axis = rows_fit && columns_fit && length > 1 ? AXIS_UNDECIDED : rows_fit ? AXIS_ROWS : AXIS_COLUMNS;
    return UF_OK;
}

uf_status array_settle_axis(const Array *array, size_t length, ArrayAxis stated, const char *advice,
                            ArrayAxis *axis, uf_error *error) {
    uf_status status = array_sample_axis(array, length, axis, error);
    if (!status && *axis == AXIS_UNDECIDED && (*axis = stated) == AXIS_UNDECIDED)
        return BAD_INPUT(error, "%s is %zu x %zu, so its samples could be the rows or the columns; %s",
                         array->name, array->rows, array->columns, advice);
    return status;
}

#include "problem/data_file.h"

#include "base/text.h"
#include "settings/settings.h"

#include <float.h>

enum { BLOCK_VALUES = 1 << 20, MAX_SIDE = 1000000, MAX_SAMPLES = 100000000 };

ArrayAxis axis_of_setting(int samples_in) {
    return samples_in == UNSET ? AXIS_UNDECIDED : samples_in == SAMPLES_IN_ROWS ? AXIS_ROWS : AXIS_COLUMNS;
}

static uf_status choose_axis(const Array *array, DataShape shape, ArrayAxis *axis, uf_error *error) {
    *axis = AXIS_COLUMNS;
    if (!shape.length)
        return UF_OK;
    return array_settle_axis(array, shape.length, axis_of_setting(shape.samples_in),
                             "set samples_in to rows or columns", axis, error);
}

static uf_status check_size(const Array *array, DataShape shape, uf_error *error) {
    size_t most = shape.length ? MAX_SAMPLES : MAX_SIDE;
    double bytes = sizeof(float) * (double)array->rows * (double)array->columns;
    if (MAX(array->rows, array->columns) > most)
        return BAD_INPUT(error, "%s is %zu x %zu; the limit is %zu rows or columns", array->name, array->rows,
                         array->columns, most);
    if (bytes > (double)memory_available())
        return BAD_INPUT(error, "%s is too large for memory: %zu x %zu values need %s", array->name,
                         array->rows, array->columns, format_bytes(bytes).text);
    return UF_OK;
}

/* Values too small for a float's full precision become 0, as they do in training. False if all are 0. */
static bool flush_to_zero(float *values, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        values[i] = fabsf(values[i]) < FLT_MIN ? 0 : values[i];
        any |= values[i] != 0;
    }
    return any;
}

/* Sets the digest, and fills `samples` if it has data. */
static uf_status read_values(Array *array, ArrayAxis axis, FileContents *contents, Matrix samples,
                             uf_error *error) {
    Arena scratch = {0};
    size_t length = contents->length;
    int step = MIN(contents->count, MAX(BLOCK_VALUES / contents->length, 1));
    float *block = ARENA_NEW(&scratch, float, (step * length));
    uint64_t hash = hash_text(HASH_START, format_real(contents->length).text);
    bool any = false;
    uf_status status = block ? UF_OK : OUT_OF_MEMORY(error);
    for (int first = 0; !status && first < contents->count; first += step) {
        int count = MIN(step, contents->count - first);
        status = array_read(array, axis, first, count, block, error);
        any |= flush_to_zero(block, count * length);
        hash = hash_bytes(hash, block, sizeof(float) * count * length);
        if (samples.data)
            matrix_unpack(block, matrix_slice(samples, first, count));
    }
    arena_free(&scratch);
    contents->digest = hash_id(hash);
    if (!status && !any)
        return BAD_INPUT(error, "%s: every value is zero, or too small for float32", array->name);
    return status;
}

/* Without an arena, keeps nothing. */
static uf_status read_file(const char *source, DataShape shape, FileContents *contents, Arena *arena,
                           Matrix *samples, uf_error *error) {
    Array array;
    ArrayAxis axis = AXIS_UNDECIDED;
    uf_status status = array_open(&array, source, (ArrayRequest){.kind = ARRAY_MATRIX}, error);
    if (!status && !(status = choose_axis(&array, shape, &axis, error)) &&
        !(status = check_size(&array, shape, error))) {
        contents->count = (int)array_count(&array, axis);
        contents->length = (int)array_length(&array, axis);
        *samples = arena ? matrix_new(arena, contents->count, contents->length) : (Matrix){0};
        status = arena && !samples->data ? OUT_OF_MEMORY(error)
                                         : read_values(&array, axis, contents, *samples, error);
    }
    array_close(&array);
    return status;
}

uf_status data_file_check(const char *source, DataShape shape, FileContents *contents, uf_error *error) {
    return read_file(source, shape, contents, NULL, &(Matrix){0}, error);
}

uf_status data_file_load(const char *value, DataShape shape, Arena *arena, Matrix *samples, uf_error *error) {
    FileValue file = file_value_unpack(value);
    FileContents found = {0};
    uf_status status = read_file(file.source, shape, &found, arena, samples, error);
    if (!status && strcmp(found.digest.text, file.contents.digest.text) != 0)
        return BAD_INPUT(error, "%s has changed since the run began", file.source);
    return status;
}

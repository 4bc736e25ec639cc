/* The array reader and writers from the command line, for tests and benchmarks.
 *   array_tool dump SOURCE [any|matrix|vector] [LABEL_COLUMN]   everything that was read, as JSON
 *   array_tool labels SOURCE                                    labels and sample names, as JSON
 *   array_tool load SOURCE                                      the shape, and the best seconds of three
 * loads array_tool copy SOURCE TARGET rows|columns BLOCK            streams it, last block first */
#include "base/common.h"
#include "base/error.h"
#include "io/arrays/labels.h"
#include "io/arrays/storage.h"
#include "io/arrays/writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void print_text(const char *text) {
    putchar('"');
    for (; *text; text++)
        printf((unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
    putchar('"');
}

static void print_texts(const char *key, const char **texts, size_t count) {
    print_text(key);
    printf(texts ? ": [" : ": null");
    for (size_t i = 0; texts && i < count; i++) {
        print_text(texts[i]);
        printf(i + 1 < count ? ", " : "]");
    }
    printf(",\n");
}

static uf_status dump(Array *array, Arena *arena, uf_error *error) {
    double *values = NULL;
    uf_status status = array_load(array, AXIS_ROWS, arena, &values, error);
    if (status != UF_OK)
        return status;
    printf("{\"sparse\": %d, \"first_index\": %d,\n", array->sparse, array->first_index);
    print_texts("row_names", array->row_names, array->rows);
    print_texts("column_names", array->column_names, array->columns);
    print_texts("labels", array->labels, array->rows);
    printf("\"values\": [");
    for (size_t i = 0; i < array->rows; i++) {
        for (size_t j = 0; j < array->columns; j++)
            printf("%s%.17g", j ? ", " : "[", *values++);
        printf(i + 1 < array->rows ? "],\n" : "]]}\n");
    }
    return UF_OK;
}

static uf_status dump_labels(const char *source, Arena *arena, uf_error *error) {
    Labels labels;
    uf_status status = labels_read(&labels, source, arena, error);
    if (status == UF_OK) {
        putchar('{');
        print_texts("values", labels.values, labels.count);
        print_texts("samples", labels.samples, labels.count);
        printf("\"count\": %zu}\n", labels.count);
    }
    return status;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uf_status load(Array *array, const char *source, ArrayRequest request, Arena *arena, uf_error *error) {
    double best = INFINITY, *values = NULL;
    SparseLines lines;
    for (int repeat = 0; repeat < 3; repeat++) {
        array_close(array);
        arena_free(arena);
        double start = now();
        uf_status status = array_open(array, source, request, error);
        if (status == UF_OK)
            status = array->sparse ? array_load_sparse(array, array->storage->axis, arena, &lines, error)
                                   : array_load(array, array->storage->axis, arena, &values, error);
        if (status != UF_OK)
            return status;
        best = fmin(best, now() - start);
    }
    printf("[%zu, %zu, %.6f]\n", array->rows, array->columns, best);
    return UF_OK;
}

static uf_status copy(Array *array, const char *target, ArrayAxis axis, size_t block_size, Arena *arena,
                      uf_error *error) {
    ArrayShape shape = {array_count(array, axis), array_length(array, axis), axis, false};
    float *block = ARENA_NEW(arena, float, block_size *shape.length);
    if (!block)
        return OUT_OF_MEMORY(error);
    ArrayWriter writer;
    uf_status status = array_writer_begin(&writer, target, "x", shape, error);
    for (size_t first = shape.samples; status == UF_OK && first > 0;) {
        size_t count = MIN(block_size, first);
        first -= count;
        status = array_read(array, axis, first, count, block, error);
        if (status == UF_OK)
            status = array_writer_write(&writer, first, count, block, error);
    }
    if (status == UF_OK)
        return array_writer_finish(&writer, error);
    array_writer_discard(&writer);
    return status;
}

static uf_status run(int argc, char **argv, Array *array, Arena *arena, uf_error *error) {
    if (argc < 3)
        return BAD_INPUT(error, "usage: array_tool dump|labels|load|copy SOURCE ...");
    if (strcmp(argv[1], "labels") == 0)
        return dump_labels(argv[2], arena, error);
    bool copying = strcmp(argv[1], "copy") == 0 && argc == 6;
    ArrayRequest request = {0};
    if (!copying && argc > 3) {
        request.kind = *argv[3] == 'm' ? ARRAY_MATRIX : *argv[3] == 'v' ? ARRAY_VECTOR : ARRAY_ANY;
        request.label_column = argv[4];
    }
    if (strcmp(argv[1], "load") == 0)
        return load(array, argv[2], request, arena, error);
    uf_status status = array_open(array, argv[2], request, error);
    if (status != UF_OK)
        return status;
    if (copying)
        return copy(array, argv[3], *argv[4] == 'r' ? AXIS_ROWS : AXIS_COLUMNS, strtoul(argv[5], NULL, 10),
                    arena, error);
    return dump(array, arena, error);
}

int main(int argc, char **argv) {
    Array array = {0};
    Arena arena = {0};
    uf_error error;
    uf_status status = run(argc, argv, &array, &arena, &error);
    if (status != UF_OK)
        fprintf(stderr, "%s\n", error.message);
    array_close(&array);
    arena_free(&arena);
    return (int)status;
}

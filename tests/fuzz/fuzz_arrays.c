/* Feeds any bytes to the parsers of tables, label files, libsvm and .npy. See docs/file-formats.md. */
#include "io/arrays/labels.h"
#include "io/arrays/spool.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The rows must be the transpose of the columns. */
static void read_both_ways(Array *array, Arena *arena) {
    double *rows = NULL, *columns = NULL;
    if (array->rows * array->columns > 100000 || array_load(array, AXIS_ROWS, arena, &rows, NULL) != UF_OK)
        return;
    if (array_load(array, AXIS_COLUMNS, arena, &columns, NULL) != UF_OK)
        abort();
    for (size_t i = 0; i < array->rows; i++)
        for (size_t j = 0; j < array->columns; j++)
            if (rows[i * array->columns + j] != columns[j * array->rows + i])
                abort();
    SparseLines lines;
    array_load_sparse(array, AXIS_COLUMNS, arena, &lines, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (memmem(data, size, "MATLAB", 6) || memmem(data, size, "\x89HDF", 4))
        return 0; /* those parsers belong to matio and HDF5 */
    int descriptor = memfd_create("input", 0);
    if (!file_write_at(descriptor, 0, data, size))
        abort();
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    Arena arena = {0};
    Array array;
    Labels labels;
    uf_error error;
    if (array_open(&array, path, (ArrayRequest){.label_column = size % 4 ? NULL : "2"}, &error) == UF_OK)
        read_both_ways(&array, &arena);
    array_close(&array);
    labels_read(&labels, path, &arena, &error);
    arena_free(&arena);
    close(descriptor);
    return 0;
}

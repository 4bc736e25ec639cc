/* From `path:name` to the format that reads it. */
#include "base/error.h"
#include "io/arrays/storage.h"
#include "io/arrays/table.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Paths and names may both hold colons: the path is the longest part that exists. */
const char *array_split_source(char *path) {
    if (access(path, F_OK) == 0)
        return NULL;
    for (size_t i = strlen(path); i-- > 0;) {
        if (path[i] != ':')
            continue;
        path[i] = '\0';
        if (access(path, F_OK) == 0)
            return path[i + 1] ? path + i + 1 : NULL;
        path[i] = ':';
    }
    return NULL;
}

bool array_source_is(const char *source, const char *path) {
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s", source ? source : "");
    array_split_source(file);
    struct stat a, b;
    return stat(file, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* The contents decide. An extension only picks the reader that can say what is wrong with the file. */
static uf_status open_format(Array *array, const Source *source, uf_error *error) {
    const char *path = source->path;
    char magic[10] = {0};
    file_read_at(source->descriptor, 0, magic, sizeof magic);
    if (memcmp(magic, "\x93NUMPY", 6) == 0)
        return npy_open(array, source, error);
    if (memcmp(magic, "PK\3\4", 4) == 0)
        return npz_open(array, source, error);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (memcmp(magic, "MATLAB 5.0", 10) == 0 || memcmp(magic, "MATLAB 7.3", 10) == 0)
        return mat_open(array, source, error);
    if (H5Fis_hdf5(path) > 0 || has_extension(path, ".h5") || has_extension(path, ".hdf5"))
        return hdf5_open(array, source, error);
    if (has_extension(path, ".mat"))
        return mat_open(array, source, error);
    if (has_extension(path, ".npy"))
        return npy_open(array, source, error);
    return has_extension(path, ".npz") ? npz_open(array, source, error) : text_open(array, source, error);
}

static uf_status open_file(Array *array, Source *source, uf_error *error) {
    struct stat file;
    source->descriptor = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source->descriptor < 0 || fstat(source->descriptor, &file) != 0)
        return BAD_INPUT(error, "cannot read %s: %s", source->path, strerror(errno));
    if (!S_ISREG(file.st_mode))
        return BAD_INPUT(error, "cannot read %s: it is a folder, a pipe or a device, not a file",
                         source->path);
    if (file.st_size == 0)
        return BAD_INPUT(error, "%s: the file is empty", source->path);
    source->size = (size_t)file.st_size;
    uf_status status = open_format(array, source, error);
    if (status == UF_OK && source->request.label_column && !array->labels)
        return BAD_INPUT(error, "%s has no column '%s': only text tables have label columns", array->name,
                         source->request.label_column);
    return status == UF_OK && array->storage->arena.failed ? OUT_OF_MEMORY(error) : status;
}

uf_status array_open(Array *array, const char *source, ArrayRequest request, uf_error *error) {
    *array = (Array){.storage = calloc(1, sizeof(Storage))};
    char *path = array->storage ? arena_printf(&array->storage->arena, "%s", source) : NULL;
    if (!path) {
        array_close(array);
        return OUT_OF_MEMORY(error);
    }
    Source file = {.path = path, .variable = array_split_source(path), .request = request};
    array->name = array->path = path;
    uf_status status = open_file(array, &file, error);
    if (file.descriptor >= 0)
        close(file.descriptor);
    if (status != UF_OK)
        array_close(array);
    return status;
}

void array_close(Array *array) {
    Storage *storage = array->storage;
    if (storage) {
        if (storage->close)
            storage->close(storage->state);
        arena_free(&storage->arena);
        free(storage);
    }
    *array = (Array){0};
}

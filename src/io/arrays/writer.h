/* Writes a float32 matrix of known shape, block by block, as .npy, HDF5, .mat or CSV by the file's extension.
 * Memory does not grow with the matrix, and the file appears whole or not at all. */
#ifndef IO_ARRAYS_WRITER_H
#define IO_ARRAYS_WRITER_H

#include "io/arrays/array.h"
#include "io/atomic_file.h"

typedef struct ArrayShape {
    size_t samples, length;
    ArrayAxis axis; /* whether the samples are the file's rows or its columns */
    bool flat;      /* one sample, written with one dimension where the format has that */
} ArrayShape;

typedef struct ArrayWriter {
    AtomicFile file;
    ArrayShape shape;
    char separator;  /* of a text file, whose values wait in binary until the end */
    ArrayAxis lines; /* what is contiguous in the file */
    size_t start;    /* of the values */
    size_t written;  /* samples */
    int descriptor;
} ArrayWriter;

/* `name` is that of the dataset or variable. Once this succeeds, end with finish or discard. */
uf_status array_writer_begin(ArrayWriter *writer, const char *path, const char *name, ArrayShape shape,
                             uf_error *error);

/* Samples first .. first + count - 1 from `block`, (count, length). Write each sample once, in any order. */
uf_status array_writer_write(ArrayWriter *writer, size_t first, size_t count, const float *block,
                             uf_error *error);

/* Publishes the file, or discards it on failure. */
uf_status array_writer_finish(ArrayWriter *writer, uf_error *error);

/* Harmless on a writer that is zeroed, finished or already discarded. */
void array_writer_discard(ArrayWriter *writer);

#endif

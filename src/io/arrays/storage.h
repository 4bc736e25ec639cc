/* What a format gives the reader: lines of values, which are the rows or the columns, a tile at a time. */
#ifndef IO_ARRAYS_STORAGE_H
#define IO_ARRAYS_STORAGE_H

#include "io/arrays/array.h"
#include "io/arrays/spool.h"

/* No zlib stream expands by more than this. */
enum { DEFLATE_MAX_RATIO = 1032 };

typedef struct Tile {
    size_t line, lines, offset, width;
} Tile;

typedef struct Storage {
    Arena arena;
    ArrayAxis axis;                                              /* what the lines are */
    bool (*read)(const Array *array, Tile tile, double *values); /* (lines, width) */
    void (*close)(void *state);
    void *state;
    SparseLines sparse;
    double *tile;
} Storage;

typedef struct Source {
    const char *path;
    const char *variable; /* or NULL */
    ArrayRequest request;
    int descriptor;
    size_t size;
} Source;

/* Each sets the shape and the storage. On failure the caller closes whatever was set. */
uf_status npy_open(Array *array, const Source *source, uf_error *error);
uf_status npz_open(Array *array, const Source *source, uf_error *error);
uf_status mat_open(Array *array, const Source *source, uf_error *error);
uf_status hdf5_open(Array *array, const Source *source, uf_error *error);

/* One dataset, which holds the array itself (AXIS_ROWS) or its transpose, as MATLAB stores it. */
uf_status hdf5_open_dataset(Array *array, const char *path, const char *name, ArrayAxis axis,
                            uf_error *error);

/* The `read` of an array whose storage has `sparse` set. */
bool sparse_read(const Array *array, Tile tile, double *values);

/* The message for a value that is not finite, or is too large for a float. */
uf_status storage_refuse_value(const Array *array, size_t line, size_t offset, double value, uf_error *error);

/* Sets the shape of an array of `rank` dimensions, the first two of which are `shape`. */
uf_status storage_set_shape(Array *array, int rank, const size_t shape[2], uf_error *error);

/* Refuses, before they are allocated, bytes that the memory cannot hold. */
uf_status storage_check_memory(const Array *array, double bytes, uf_error *error);

#endif

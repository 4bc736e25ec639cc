/* Bytes whose number is not known beforehand. Append several times, test `failed` once. */
#ifndef IO_ARRAYS_SPOOL_H
#define IO_ARRAYS_SPOOL_H

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct Buffer {
    void *data;
    size_t size, capacity;
    bool failed;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_free(Buffer *buffer);

#ifndef SPOOL_MEMORY /* the fuzzer lowers it */
#define SPOOL_MEMORY (64 << 20)
#endif

/* Keeps its first SPOOL_MEMORY bytes in memory and the rest in a nameless file under TMPDIR. */
typedef struct Spool {
    Arena arena;
    char *memory;
    size_t kept, spilled;
    int descriptor;
    bool spills, failed;
} Spool;

#define SPOOL_FAILURE \
    "no room for its values in memory or in the temporary folder; set TMPDIR to a larger one"

void spool_append(Spool *spool, const void *bytes, size_t size);
bool spool_read(const Spool *spool, size_t position, void *bytes, size_t size);
void spool_free(Spool *spool);

/* pread and pwrite of all the bytes. */
bool file_read_at(int descriptor, size_t position, void *bytes, size_t size);
bool file_write_at(int descriptor, size_t position, const void *bytes, size_t size);

#endif

/* A file that appears whole or not at all: write to `temporary`, then publish or discard. */
#ifndef IO_ATOMIC_FILE_H
#define IO_ATOMIC_FILE_H

#include <limits.h>
#include <unfold/status.h>

typedef struct AtomicFile {
    char path[PATH_MAX], temporary[PATH_MAX];
} AtomicFile;

/* Creates an empty temporary file beside `path`. */
uf_status atomic_file_begin(AtomicFile *file, const char *path, uf_error *error);

/* Puts the temporary file, which must be closed, in place of `path`. Discards it on failure. */
uf_status atomic_file_publish(AtomicFile *file, uf_error *error);

/* Harmless on a file that is zeroed, published or already discarded. */
void atomic_file_discard(AtomicFile *file);

#endif

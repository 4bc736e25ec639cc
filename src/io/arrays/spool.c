#include "io/arrays/spool.h"

#include "base/common.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size == 0 || buffer->failed)
        return;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * (buffer->size + size);
        void *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    memcpy((char *)buffer->data + buffer->size, bytes, size);
    buffer->size += size;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

static bool open_spill(Spool *spool) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/unfold-XXXXXX", folder && *folder ? folder : P_tmpdir);
    spool->descriptor = mkstemp(path);
    spool->spills = spool->descriptor >= 0;
    return spool->spills && unlink(path) == 0;
}

void spool_append(Spool *spool, const void *bytes, size_t size) {
    if (!spool->memory && !spool->failed) { /* pages that are never touched cost nothing */
        spool->memory = ARENA_NEW(&spool->arena, char, SPOOL_MEMORY);
        spool->failed = !spool->memory;
    }
    if (spool->failed)
        return;
    size_t kept = MIN(size, SPOOL_MEMORY - spool->kept);
    memcpy(spool->memory + spool->kept, bytes, kept);
    spool->kept += kept;
    if (kept == size)
        return;
    spool->failed =
        !(spool->spills || open_spill(spool)) ||
        !file_write_at(spool->descriptor, spool->spilled, (const char *)bytes + kept, size - kept);
    spool->spilled += size - kept;
}

bool spool_read(const Spool *spool, size_t position, void *bytes, size_t size) {
    size_t kept = position < spool->kept ? MIN(size, spool->kept - position) : 0;
    if (kept)
        memcpy(bytes, spool->memory + position, kept);
    return kept == size || (spool->spills && file_read_at(spool->descriptor, position + kept - SPOOL_MEMORY,
                                                          (char *)bytes + kept, size - kept));
}

void spool_free(Spool *spool) {
    arena_free(&spool->arena);
    if (spool->spills)
        close(spool->descriptor);
    *spool = (Spool){0};
}

bool file_read_at(int descriptor, size_t position, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(descriptor, (char *)bytes + done, size - done, (off_t)(position + done));
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += MAX(count, 0);
    }
    return true;
}

bool file_write_at(int descriptor, size_t position, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(position + done));
        if (count < 0 && errno != EINTR)
            return false;
        done += MAX(count, 0);
    }
    return true;
}

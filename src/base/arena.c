#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CACHE_LINE = 64, PAGE = 4096, WORTH_HUGE_PAGES = 4 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
} ArenaBlock;

static char *align_up(char *address, size_t boundary) {
    return address + (-(uintptr_t)address & (boundary - 1));
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        bytes = SIZE_MAX / 4;
    if (__builtin_add_overflow(arena->bytes, bytes, &arena->bytes))
        arena->bytes = SIZE_MAX;
    /* calloc leaves large blocks untouched, so capacity that is never used costs no memory. */
    ArenaBlock *block = calloc(1, sizeof *block + CACHE_LINE + bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->previous = arena->last;
    arena->last = block;
    char *data = align_up((char *)(block + 1), CACHE_LINE);
    if (bytes >= WORTH_HUGE_PAGES)
        madvise(align_up(data, PAGE), bytes - PAGE, MADV_HUGEPAGE);
    return data;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ARENA_NEW(arena, char, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void arena_free(Arena *arena) {
    for (ArenaBlock *block = arena->last, *previous = NULL; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (Arena){0};
}

size_t memory_available(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    /* Slurm announces a job's memory through RLIMIT_RSS. */
    const int limits[] = {RLIMIT_AS, RLIMIT_RSS};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        struct rlimit limit;
        if (getrlimit(limits[i], &limit) == 0 && limit.rlim_cur < bytes)
            bytes = limit.rlim_cur;
    }
    return bytes;
}

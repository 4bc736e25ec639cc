/* Allocations that share a lifetime. Allocate several, test `failed` once, free them together. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *last;
    size_t bytes; /* asked for so far */
    bool failed;  /* some allocation returned NULL */
} Arena;

/* Zeroed memory on a cache line boundary, or NULL. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Leaves the arena empty and ready for use. */
void arena_free(Arena *arena);

/* The memory that this process may use: the machine's, or less under a limit. */
size_t memory_available(void);

#endif

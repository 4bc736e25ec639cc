/* Short names for contents. Ids are stored, so the function never changes: FNV-1a, 64 bits, cut to 48. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct Id {
    char text[13];
} Id;

#define HASH_START UINT64_C(0xCBF29CE484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, strlen(text) + 1);
}

/* Mixes once more, so that similar settings differ in the first digits, which people read and type. */
static inline Id hash_id(uint64_t hash) {
    Id id;
    hash = (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    snprintf(id.text, sizeof id.text, "%012llx", (unsigned long long)(hash >> 16));
    return id;
}

#endif

/* Built without fused multiply-add and with its own log and sine, so that every machine draws the same bits.
 * The loops have constant lengths and no branches: the compiler vectorises them. */
#include "base/random.h"

#include "base/common.h"
#include "base/elementary.h"

#include <math.h>
#include <string.h>

enum { BLOCKS = 16, WORDS = 4 * BLOCKS };

/* Words first .. first + WORDS of the draw. Key: (seed, purpose). Counter: (block, part, sample). */
WIDE_LOOPS static void philox(Draw draw, int first, uint32_t *restrict words) {
    for (int i = 0; i < BLOCKS; i++) {
        uint32_t c0 = (uint32_t)(first / 4 + i), c1 = draw.part;
        uint32_t c2 = (uint32_t)draw.sample, c3 = (uint32_t)(draw.sample >> 32);
#pragma GCC unroll 10
        for (uint32_t round = 0; round < 10; round++) {
            uint64_t p0 = (uint64_t)0xD2511F53U * c0, p1 = (uint64_t)0xCD9E8D57U * c2;
            c0 = (uint32_t)(p1 >> 32) ^ c1 ^ (draw.seed + round * 0x9E3779B9U);
            c2 = (uint32_t)(p0 >> 32) ^ c3 ^ ((uint32_t)draw.purpose + round * 0xBB67AE85U);
            c1 = (uint32_t)p1;
            c3 = (uint32_t)p0;
        }
        words[4 * i] = c0, words[4 * i + 1] = c1, words[4 * i + 2] = c2, words[4 * i + 3] = c3;
    }
}

/* Box and Muller's transform. The angle covers half a turn; a spare bit signs the cosine. */
WIDE_LOOPS static void box_muller(const uint32_t *restrict words, float *restrict values) {
    for (int i = 0; i < WORDS; i += 2) {
        float uniform = ((float)(int32_t)(words[i] >> 1) + 0.5F) * 0x1p-31F;
        float radius = sqrtf(-2 * logarithm(uniform));
        float angle = (float)(int32_t)words[i + 1] * (float)(M_PI * 0x1p-32);
        float sign = 1 - 2 * (float)(int32_t)(words[i] & 1);
        values[i] = radius * sine(angle);
        values[i + 1] = radius * sign * sine((float)M_PI_2 - fabsf(angle));
    }
}

void random_bits(Draw draw, int count, uint32_t *bits) {
    uint32_t words[WORDS];
    for (int first = 0; first < count; first += WORDS) {
        philox(draw, first, words);
        memcpy(bits + first, words, sizeof *words * MIN(WORDS, count - first));
    }
}

void random_normal(Draw draw, int count, float *values) {
    uint32_t words[WORDS];
    float normals[WORDS];
    for (int first = 0; first < count; first += WORDS) {
        philox(draw, first, words);
        box_muller(words, normals);
        memcpy(values + first, normals, sizeof *normals * MIN(WORDS, count - first));
    }
}

void random_permutation(Draw draw, int count, int *order) {
    uint32_t words[WORDS];
    for (int i = 0; i < count; i++) {
        if (i % WORDS == 0)
            philox(draw, i, words);
        int j = (int)((uint64_t)words[i % WORDS] * (uint64_t)(i + 1) >> 32);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

/* Elementary functions to about float precision. Unlike libm's they have no branches, so loops over them
 * vectorise, and they give the same bits on every machine. */
#ifndef BASE_ELEMENTARY_H
#define BASE_ELEMENTARY_H

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Compiles a function's loops for wider vectors too. Only their speed differs, never their results.
 * Clang 14 gives such a function a name that other files cannot link to. */
#if defined(__x86_64__) && !defined(__clang__)
#define WIDE_LOOPS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_LOOPS
#endif

/* ln u = e ln 2 + 2 atanh((f - 1) / (f + 1)), for u = 2^e f with f in [sqrt(1/2), sqrt(2)). */
static inline float logarithm(float u) {
    int32_t bits = 0;
    memcpy(&bits, &u, sizeof bits);
    int32_t exponent = (bits - 0x3F3504F3) >> 23;
    bits -= exponent * (1 << 23);
    float f = 0;
    memcpy(&f, &bits, sizeof f);
    float t = (f - 1) / (f + 1), t2 = t * t;
    return (float)exponent * (float)M_LN2 + t * (2 + t2 * (2.F / 3 + t2 * (2.F / 5 + t2 * (2.F / 7))));
}

/* sin a for |a| <= pi / 2. */
static inline float sine(float a) {
    float a2 = a * a, tail = -1.F / 5040 + a2 * (1.F / 362880 - a2 * (1.F / 39916800));
    return a * (1 + a2 * (-1.F / 6 + a2 * (1.F / 120 + a2 * tail)));
}

/* To the nearest whole number, for |value| < 2^22. */
static inline float nearest(float value) {
    return (value + 0x1.8p23F) - 0x1.8p23F;
}

/* cos(2 pi turns) */
static inline float cosine_of_turns(float turns) {
    return sine(2 * (float)M_PI * (0.25F - fabsf(turns - nearest(turns))));
}

/* e^u = 2^whole e^rest, for u clamped to [-80, 80]. */
static inline float exponential(float u) {
    u = fabsf(u) > 80 ? copysignf(80, u) : u;
    float whole = nearest(u * (float)M_LOG2E), rest = (u - whole * 0.693359375F) + whole * 2.12194440e-4F;
    float power = whole + (0x1p23F + 127), tail = 1.F / 24 + rest * (1.F / 120 + rest * (1.F / 720));
    uint32_t bits = 0; /* the low ones are whole + 127; a cast would be undefined for NaN */
    memcpy(&bits, &power, sizeof bits);
    bits <<= 23;
    memcpy(&power, &bits, sizeof power);
    return power * (1 + rest * (1 + rest * (1.F / 2 + rest * (1.F / 6 + rest * tail))));
}

#endif

#include "io/arrays/element.h"

#include "base/common.h"
#include "base/elementary.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

bool element_type_known(ElementType type) {
    bool integer = type.kind == 'i' || type.kind == 'u';
    return (integer || type.kind == 'f') &&
           (type.size == 2 || type.size == 4 || type.size == 8 || (integer && type.size == 1));
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static inline double element_value(char kind, size_t size, bool swapped, const char *bytes) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low bytes must come first");
    union {
        uint64_t bits;
        float single;
        double full;
    } element = {0};
    size_t unused = 64 - 8 * size;
    memcpy(&element, bytes, size);
    if (swapped)
        element.bits = __builtin_bswap64(element.bits) >> unused;
    if (kind == 'f')
        return size == 8 ? element.full : size == 4 ? element.single : half_value(element.bits);
    return kind == 'u' ? (double)element.bits : (double)((int64_t)(element.bits << unused) >> unused);
}

/* Backwards, so that no value overwrites bytes that are still to be read. */
static inline void widen(ElementType type, size_t size, const char *bytes, size_t count, double *values) {
    for (size_t i = count; i-- > 0;)
        values[i] = element_value(type.kind, size, type.swapped, bytes + i * size);
}

/* A copy of each run lets the loop vectorise, though the values overwrite the bytes. */
WIDE_LOOPS static void widen_singles(const char *bytes, size_t count, double *values) {
    float run[256];
    for (; count >= COUNT(run); count -= COUNT(run)) {
        size_t first = count - COUNT(run);
        memcpy(run, bytes + first * sizeof *run, sizeof run);
        for (int i = 0; i < COUNT(run); i++)
            values[first + i] = run[i];
    }
    widen((ElementType){'f', sizeof *run, false}, sizeof *run, bytes, count, values);
}

void elements_widen(ElementType type, const void *bytes, size_t count, double *values) {
    if (type.kind == 'f' && type.size > 2 && !type.swapped) {
        if (type.size == sizeof(float))
            widen_singles(bytes, count, values);
        else if (count && bytes != values)
            memmove(values, bytes, count * sizeof *values);
        return;
    }
    switch (type.size) { /* a constant size turns each copy into one load */
    case 1: widen(type, 1, bytes, count, values); break;
    case 2: widen(type, 2, bytes, count, values); break;
    case 4: widen(type, 4, bytes, count, values); break;
    default: widen(type, 8, bytes, count, values);
    }
}

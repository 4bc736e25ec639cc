/* Thresholding and support selection, from a dense vector to its list of non-zeros. */
#include "kernels/isa/vector.h"

#include <math.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>

/* Byte i of an entry is the position of the i-th set bit of its index. */
#define PUSH(rest, bit, position) ((bit) ? (rest) << 8 | (position) : (rest))
#define POSITIONS(i) PUSH(PUSH(PUSH(PUSH(0U, (i)&8, 3), (i)&4, 2), (i)&2, 1), (i)&1, 0)
#define FOUR_FROM(i) POSITIONS(i), POSITIONS((i) + 1), POSITIONS((i) + 2), POSITIONS((i) + 3)
static const uint32_t set_bits[16] = {FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)};

/* Appends the lanes of v + first that are not dropped. */
TILE int append(const float *v, int first, Integers dropped, Survivors out, int count) {
    UNROLL
    for (int lane = 0; lane < LANES; lane += 8) {
        __m256 eight;
        memcpy(&eight, (const int32_t *)&dropped + lane, sizeof eight);
        unsigned kept = ~(unsigned)_mm256_movemask_ps(eight) & 255, low = kept & 15;
        uint64_t bytes = set_bits[low] | (uint64_t)(set_bits[kept >> 4] + 0x04040404)
                                             << 8 * __builtin_popcount(low);
        __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)bytes));
        _mm256_storeu_ps(out.value + count,
                         _mm256_permutevar8x32_ps(_mm256_loadu_ps(v + first + lane), order));
        _mm256_storeu_si256((__m256i *)(out.index + count),
                            _mm256_add_epi32(order, _mm256_set1_epi32(first + lane)));
        count += __builtin_popcount(kept);
    }
    return count;
}
#else
TILE int append(const float *v, int first, Integers dropped, Survivors out, int count) {
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        out.index[count] = first + lane;
        out.value[count] = v[first + lane];
        count += 1 + dropped[lane];
    }
    return count;
}
#endif

static int list_survivors(const float *v, int n, Shrinkage rule, Survivors out) {
    int count = 0;
    for (int j = 0; j < n; j += LANES) {
        Vector theta = (Vector){0} + rule.level;
        if (rule.profile)
            theta *= load(rule.profile + j);
        count = append(v, j, magnitude(load(v + j)) <= theta, out, count);
    }
    while (count > 0 && out.index[count - 1] >= n) /* padding survives only a NaN */
        count--;
    return count;
}

/* A cut that exactly the entries above the (spared + 1)-th largest size exceed. Sizes order like their bits,
 * so bisecting those ends within 31 rounds, ties or not; it usually meets a gap between sizes in about 8. */
static float find_cut(float *size, int count, int spared) {
    store(size + count, (Vector){0});
    int64_t low = -1,
            high = 0x7F800000; /* more than `spared` sizes exceed low; no more than that exceed high */
    while (high - low > 1) {
        int32_t middle = (int32_t)((low + high) / 2);
        Integers above = {0};
        for (int i = 0; i < count; i += LANES)
            above -= (Integers)load(size + i) > middle;
        int exceeding = (int)total(__builtin_convertvector(above, Vector));
        low = exceeding > spared ? middle : low;
        high = exceeding > spared ? high : middle;
        if (exceeding == spared)
            break;
    }
    int32_t bits = (int32_t)high;
    float cut = 0;
    memcpy(&cut, &bits, sizeof cut);
    return cut;
}

TILE void settle(Survivors out, int e, float theta, bool spared) {
    out.slope[e] = spared ? 0 : -copysignf(1, out.value[e]);
    out.value[e] += theta * out.slope[e];
}

int KERNEL(shrink)(const float *v, int n, Shrinkage rule, Survivors out) {
    int count = list_survivors(v, n, rule, out);
    float cut = rule.spared > 0 ? 0 : INFINITY, *size = out.slope;
    if (!rule.profile && !rule.unit) {
        /* Every survivor outranks every other entry, so the choice is among the survivors. */
        if (rule.spared > 0 && count > rule.spared) {
            for (int e = 0; e < count; e += LANES)
                store(size + e, magnitude(load(out.value + e)));
            cut = find_cut(size, count, rule.spared);
        }
        for (int e = 0; e < count; e += LANES) {
            Vector value = load(out.value + e);
            Integers against = (~(Integers)value & INT32_MIN) | (Integers)((Vector){0} + 1);
            Vector slope = (Vector)(against & (magnitude(value) <= cut));
            store(out.slope + e, slope);
            store(out.value + e, value + rule.level * slope);
        }
        return count;
    }
    if (rule.spared > 0 && rule.spared < n) {
        for (int j = 0; j < n; j++)
            size[j] = fabsf(v[j]) * (rule.unit ? rule.unit[j] : 1);
        cut = find_cut(size, n, rule.spared);
    }
    for (int e = 0; e < count; e++) {
        int j = out.index[e];
        settle(out, e, rule.level * (rule.profile ? rule.profile[j] : 1),
               fabsf(v[j]) * (rule.unit ? rule.unit[j] : 1) > cut);
    }
    return count;
}

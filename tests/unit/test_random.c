#include "base/random.h"

#include <Random123/philox.h>
#include <criterion/criterion.h>
#include <math.h>

Test(random, bits_equal_the_reference_philox) {
    const Draw draw = {.seed = 0xDEADBEEF, .purpose = PURPOSE_TEST, .sample = 0x500000007, .part = 2};
    uint32_t bits[203];
    random_bits(draw, 203, bits);
    for (uint32_t i = 0; i < 203; i++) {
        philox4x32_ctr_t counter = {{i / 4, 2, 7, 5}};
        philox4x32_key_t key = {{0xDEADBEEF, PURPOSE_TEST}};
        cr_assert_eq(bits[i], philox4x32(counter, key).v[i % 4]);
    }
}

Test(random, normals_follow_the_gaussian_distribution) {
    enum { SAMPLES = 400000 };
    static float values[SAMPLES];
    random_normal((Draw){.seed = 1}, SAMPLES, values);
    for (int halves = -7; halves <= 7; halves++) {
        double bound = halves / 2.0, below = 0, expected = erfc(-bound / sqrt(2)) / 2;
        for (int i = 0; i < SAMPLES; i++)
            below += values[i] < bound;
        cr_expect_float_eq(below / SAMPLES, expected, 4 * sqrt(expected * (1 - expected) / SAMPLES));
    }
    double correlation = 0;
    for (int i = 0; i < SAMPLES; i += 2)
        correlation += values[i] * values[i + 1];
    cr_expect_lt(fabs(correlation), 4 * sqrt(SAMPLES / 2.0));
}

Test(random, permutations_put_every_item_everywhere_equally_often) {
    enum { ITEMS = 5, DRAWS = 20000 };
    int seen[ITEMS][ITEMS] = {0}, order[ITEMS];
    for (int sample = 0; sample < DRAWS; sample++) {
        random_permutation((Draw){.sample = sample}, ITEMS, order);
        for (int place = 0; place < ITEMS; place++)
            seen[place][order[place]]++;
    }
    for (int place = 0; place < ITEMS; place++)
        for (int item = 0; item < ITEMS; item++)
            cr_expect_float_eq(seen[place][item], (double)DRAWS / ITEMS, 250);
}

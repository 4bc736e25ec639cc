#include "base/common.h"
#include "base/random.h"
#include "io/arrays/number.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_against_strtod(const char *text) {
    char *expected_end = NULL;
    double expected = strtod(text, &expected_end), value = 0;
    const char *end = number_parse(text, text + strlen(text), '.', &value);
    bool right = isinf(expected) || expected_end == text
                     ? !end
                     : end == expected_end && value == expected && !signbit(value) == !signbit(expected);
    if (!right)
        cr_assert_fail("%s gave %a, not %a", text, value, expected);
}

Test(array_numbers, edge_cases_round_as_strtod_does) {
    const char *cases[] = {"",
                           "-",
                           ".",
                           "e5",
                           "-0",
                           "5.",
                           ".5",
                           "1e",
                           "1e+",
                           "1E+5x",
                           "0e999999999999",
                           "1e23",
                           "9007199254740993",
                           "9007199254740993.0000000000000000001",
                           "4.9e-324",
                           "2.4703282292062327e-324",
                           "1.7976931348623157e308",
                           "1.7976931348623159e308",
                           "18446744073709551616",
                           "0.000000000000000000000000001",
                           "0.000000000000000000e+00"};
    for (int i = 0; i < COUNT(cases); i++)
        check_against_strtod(cases[i]);
    char tie_broken_late[1100];
    snprintf(tie_broken_late, sizeof tie_broken_late, "9007199254740993.%01000d", 1);
    check_against_strtod(tie_broken_late);
}

Test(array_numbers, random_numbers_and_near_ties_round_as_strtod_does) {
    for (uint64_t sample = 0; sample < 100000; sample++) {
        uint32_t bits[4];
        random_bits((Draw){.seed = 1, .sample = sample}, 4, bits);
        uint64_t odd = ((uint64_t)bits[0] << 32 | bits[1]) >> 10 | 1ULL << 53 | 1;
        long double tie = ldexpl((long double)odd, (int)(bits[2] % 240) - 160);
        char text[128];
        snprintf(text, sizeof text, "%.*Le", (int)(bits[3] % 22), tie);
        check_against_strtod(text);
        snprintf(text, sizeof text, "-%.*Lf", (int)(bits[3] % 22), tie);
        check_against_strtod(text);
    }
}

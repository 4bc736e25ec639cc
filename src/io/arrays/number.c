#include "io/arrays/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 19,     /* fit in 64 bits */
    EXACT_POWER = 27,      /* 5^27 fits in 63 bits */
    DOUBLE_POWER = 22,     /* 5^22 fits in a double */
    DECIDING_DIGITS = 768, /* later ones matter only by not all being zero */
    EXPONENT_CAP = 100000000,
};

__extension__ typedef unsigned __int128 Wide;

static const uint64_t POWERS_OF_FIVE[EXACT_POWER + 1] = {1,
                                                         5,
                                                         25,
                                                         125,
                                                         625,
                                                         3125,
                                                         15625,
                                                         78125,
                                                         390625,
                                                         1953125,
                                                         9765625,
                                                         48828125,
                                                         244140625,
                                                         1220703125,
                                                         6103515625,
                                                         30517578125,
                                                         152587890625,
                                                         762939453125,
                                                         3814697265625,
                                                         19073486328125,
                                                         95367431640625,
                                                         476837158203125,
                                                         2384185791015625,
                                                         11920928955078125,
                                                         59604644775390625,
                                                         298023223876953125,
                                                         1490116119384765625,
                                                         7450580596923828125};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static double power_of_two(int exponent) {
    union {
        uint64_t bits;
        double value;
    } power = {(uint64_t)(1023 + exponent) << 52};
    return power.value;
}

/* Appends digits to `digits`, eight at a time while it can. May wrap round: the caller counts them. */
static inline const char *read_digits(const char *text, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (uint64_t word = 0; end - text >= 8; text += 8) {
        memcpy(&word, text, 8);
        if (((word + 0x4646464646464646) | (word - 0x3030303030303030)) & 0x8080808080808080)
            break;
        word -= 0x3030303030303030;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        sum = sum * 100000000 + (uint32_t)(word * 10000 + (word >> 32));
    }
    for (; text < end && is_digit(*text); text++)
        sum = sum * 10 + (uint64_t)(*text - '0');
    *digits = sum;
    return text;
}

static const char *read_exponent(const char *text, const char *end, long *exponent) {
    if (end - text < 2 || (*text | ' ') != 'e')
        return text;
    const char *digit = text + 1 + (text[1] == '-' || text[1] == '+');
    if (digit == end || !is_digit(*digit))
        return text;
    long size = 0;
    for (; digit < end && is_digit(*digit); digit++)
        size = size < EXPONENT_CAP ? size * 10 + (*digit - '0') : size;
    *exponent += text[1] == '-' ? -size : size;
    return digit;
}

/* digits * 10^exponent, rounded once. */
static double scale(uint64_t digits, int exponent) {
    uint64_t power = POWERS_OF_FIVE[abs(exponent)];
    if (digits <= 1ULL << 53 && abs(exponent) <= DOUBLE_POWER) {
        double left = (double)(int64_t)digits, right = (double)(int64_t)power;
        return (exponent < 0 ? left / right : left * right) * power_of_two(exponent);
    }
    if (exponent >= 0 || digits == 0)
        return (double)((Wide)digits * power) * power_of_two(exponent);
    /* A quotient of 62 or 63 bits, whose last bit records any remainder, rounds as the exact one does. */
    int shift = __builtin_clzll(digits) + 62 - __builtin_clzll(power);
    Wide numerator = (Wide)digits << shift;
    uint64_t quotient = (uint64_t)(numerator / power);
    quotient |= (uint64_t)numerator != quotient * power;
    return (double)(int64_t)quotient * power_of_two(exponent - shift);
}

/* The same for any digits and exponent. Without a decimal mark, strtod needs no locale. */
static double scale_slowly(const char *text, const char *end, long exponent) {
    char plain[DECIDING_DIGITS + 32] = "0";
    size_t count = 1;
    bool more = false;
    for (; text < end; text++) {
        if (!is_digit(*text) || (count == 1 && *text == '0'))
            continue;
        if (count <= DECIDING_DIGITS) {
            plain[count++] = *text;
        } else {
            more |= *text != '0';
            exponent++;
        }
    }
    snprintf(plain + count, sizeof plain - count, "%de%ld", more, exponent - 1);
    return strtod(plain, NULL);
}

static long leading_zeros(const char *text, const char *end) {
    long zeros = 0;
    for (; text < end && (*text == '0' || !is_digit(*text)); text++)
        zeros += *text == '0';
    return zeros;
}

static const char TYPESET_MINUS[] = "\u2212"; /* as some locales' spreadsheets write it */

const char *number_parse(const char *text, const char *end, char mark, double *value) {
    if (text == end)
        return NULL;
    bool typeset = *text == *TYPESET_MINUS && end - text > 3 && memcmp(text, TYPESET_MINUS, 3) == 0;
    bool negative = typeset || *text == '-';
    const char *first = text + (typeset ? 3 : negative | (*text == '+')), *last = first;
    uint64_t digits = 0;
    for (; last < end && is_digit(*last); last++)
        digits = digits * 10 + (uint64_t)(*last - '0');
    long count = last - first, exponent = 0;
    if (last < end && *last == mark) {
        const char *fraction = last + 1;
        last = read_digits(fraction, end, &digits);
        exponent = fraction - last;
        count -= exponent;
    }
    if (count == 0)
        return NULL;
    const char *after = read_exponent(last, end, &exponent);
    bool exact = labs(exponent) <= EXACT_POWER &&
                 (count <= EXACT_DIGITS || count - leading_zeros(first, last) <= EXACT_DIGITS);
    double magnitude = exact ? scale(digits, (int)exponent) : scale_slowly(first, last, exponent);
    *value = copysign(magnitude, -(int)negative);
    return isinf(magnitude) ? NULL : after;
}

#include "base/text.h"

#include "base/common.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int folded(char letter) {
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool names_match(const char *a, const char *b) {
    while (*a && folded(*a) == folded(*b))
        a++, b++;
    return folded(*a) == folded(*b);
}

enum { LONGEST_NAME = 40 };

/* Levenshtein's distance between the first LONGEST_NAME letters. */
static int edit_distance(const char *a, const char *b) {
    int row[LONGEST_NAME + 1] = {0}, length = (int)strnlen(b, LONGEST_NAME);
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < LONGEST_NAME && a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (folded(a[i]) != folded(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    int length = (int)strlen(suggestion->typed), distance = edit_distance(suggestion->typed, candidate);
    if (length >= 3 && strcasestr(candidate, suggestion->typed))
        distance = MIN(distance, 1);
    if (distance <= (length + 1) / 2 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool word_listed(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

Word format_real(double value) {
    Word word;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(word.text, sizeof word.text, "%.*g", digits, value);
        if (strtod(word.text, NULL) == value)
            break;
    }
    return word;
}

Word format_bytes(double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    int unit = 0;
    for (; bytes >= 999.5 && unit < COUNT(units) - 1; unit++)
        bytes /= 1000;
    Word word;
    snprintf(word.text, sizeof word.text, "%.3g %s", bytes, units[unit]);
    return word;
}

Word format_duration(double seconds) {
    Word word;
    long whole = lround(seconds);
    if (seconds < 59.95)
        snprintf(word.text, sizeof word.text, "%.1fs", seconds);
    else if (whole < 3600)
        snprintf(word.text, sizeof word.text, "%ldm%02lds", whole / 60, whole % 60);
    else
        snprintf(word.text, sizeof word.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
    return word;
}

bool parse_duration(const char *text, double *seconds) {
    static const char units[] = "smhd-";
    static const double unit_seconds[] = {1, 60, 3600, 86400, 86400};
    double clock = 0; /* the part written with colons */
    *seconds = 0;
    do {
        char *end = NULL;
        if (!isdigit((unsigned char)*text))
            return false;
        double amount = strtod(text, &end);
        const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
        if (unit)
            *seconds += amount * unit_seconds[unit - units];
        else if (*end == ':' || *end == '\0')
            clock = 60 * clock + amount;
        else
            return false;
        text = end + (*end != '\0');
    } while (*text);
    *seconds += clock;
    return isfinite(*seconds);
}

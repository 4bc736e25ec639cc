/* Words and numbers as people type them and as the program prints them. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>

typedef struct Word {
    char text[40];
} Word;

/* Equal but for letter case and for - against _. */
bool names_match(const char *a, const char *b);

/* Finds what a mistyped name was meant to be: offer every candidate, then read `best` (NULL: none is close).
 */
typedef struct Suggestion {
    const char *typed, *best;
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

/* Whether a list of words separated by spaces has this one. NULL is the empty list. */
bool word_listed(const char *list, const char *word);

static inline const char *plural(long count) {
    return count == 1 ? "" : "s";
}

/* The shortest text that reads back as exactly this number. */
Word format_real(double value);
Word format_bytes(double bytes);
Word format_duration(double seconds);

/* Accepts 90, 90s, 15m, 2h, 1d, 1h30m, and Slurm's MM:SS, HH:MM:SS and D-HH:MM:SS. */
bool parse_duration(const char *text, double *seconds);

#endif

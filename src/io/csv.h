#ifndef IO_CSV_H
#define IO_CSV_H

#include <stdio.h>

/* Writes one text cell, quoted when needed. Text that a spreadsheet would run as a formula gets an apostrophe
 * in front; a plain number such as -1 is left as it is. */
void csv_write_text(FILE *stream, const char *text);

#endif

#ifndef IO_ARRAYS_NUMBER_H
#define IO_ARRAYS_NUMBER_H

/* Reads the decimal number that starts at `text`, with `mark` as its decimal mark: correctly rounded, in any
 * locale. Returns where it ends, or NULL if there is none or it is beyond double's range. */
const char *number_parse(const char *text, const char *end, char mark, double *value);

#endif

/* The first records of a table, split by the separator that suits them. */
#ifndef IO_ARRAYS_SAMPLE_H
#define IO_ARRAYS_SAMPLE_H

#include "io/arrays/scanner.h"
#include "io/arrays/spool.h"

typedef struct Record {
    Scanner start;
    size_t first_cell, count;
    size_t filled; /* the count without empty cells at the end */
    size_t numbers, words;
} Record;

typedef struct Sample {
    Buffer cell_buffer, record_buffer;
    const Record *records;
    size_t count;
    size_t width;  /* the usual count of cells */
    size_t filled; /* the most that are filled in a record of that width */
} Sample;

/* With `all_text`, takes the whole file. False if the memory runs out. Free it in either case. */
bool sample_take(Sample *sample, Scanner text, bool all_text);
void sample_free(Sample *sample);

/* Empty beyond the end of the record. */
Cell sample_cell(const Sample *sample, size_t record, size_t column);
CellKind sample_kind(const Sample *sample, size_t record, size_t column);

#endif

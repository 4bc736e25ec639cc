/* The two text formats. */
#ifndef IO_ARRAYS_TABLE_H
#define IO_ARRAYS_TABLE_H

#include "io/arrays/scanner.h"
#include "io/arrays/storage.h"

/* A mapped file. */
typedef struct Text {
    Scanner start;
    char *kept; /* the first page that is still held in memory */
} Text;

uf_status text_open(Array *array, const Source *source, uf_error *error);

/* Gives back the pages before `at`, so that memory does not grow with the file. They can still be read. */
void text_release(Text *text, const char *at);

uf_status table_read(Array *array, Text *text, const Source *source, uf_error *error);

bool libsvm_recognise(Scanner scanner);
uf_status libsvm_read(Array *array, Text *text, uf_error *error);

#endif

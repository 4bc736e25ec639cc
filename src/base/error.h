#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <unfold/status.h>

/* Sets the message. Its arguments may point into the old one. A NULL error is ignored. */
void error_format(uf_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Expressions that set the message and have the status as their value: return BAD_INPUT(error, ...). */
#define BAD_INPUT(error, ...) (error_format(error, __VA_ARGS__), UF_BAD_INPUT)
#define FAILED(error, ...) (error_format(error, __VA_ARGS__), UF_FAILED)
#define OUT_OF_MEMORY(error) FAILED(error, "out of memory")

#endif

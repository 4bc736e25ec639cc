/* A user's matrix or samples, as a problem takes them: float32, with a digest of the values. */
#ifndef PROBLEM_DATA_FILE_H
#define PROBLEM_DATA_FILE_H

#include "base/error.h"
#include "io/arrays/array.h"
#include "kernels/matrix.h"
#include "settings/file_value.h"

/* What to read a file as. */
typedef struct DataShape {
    int length;     /* of a sample; 0 for a sensing matrix, whose samples are its columns */
    int samples_in; /* the setting, for a square file */
} DataShape;

/* AXIS_UNDECIDED if the key samples_in is not set. */
ArrayAxis axis_of_setting(int samples_in);

/* Reads every value, and keeps none. */
uf_status data_file_check(const char *source, DataShape shape, FileContents *contents, uf_error *error);

/* One sample a row. Fails unless the file of this value still holds what its check found. */
uf_status data_file_load(const char *value, DataShape shape, Arena *arena, Matrix *samples, uf_error *error);

#endif

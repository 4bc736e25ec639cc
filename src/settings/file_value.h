/* The value of a key that names a file. It is packed into one text, so that it travels like any other. */
#ifndef SETTINGS_FILE_VALUE_H
#define SETTINGS_FILE_VALUE_H

#include "base/arena.h"
#include "base/hash.h"

#include <limits.h>

/* What a check of the whole file found. */
typedef struct FileContents {
    Id digest; /* of the values, sample by sample: the same in any format and orientation */
    int count, length;
} FileContents;

typedef struct FileValue {
    FileContents contents; /* zero until the job has checked the file */
    char source[PATH_MAX]; /* path[:variable], from the current folder */
    const char *name;      /* as the user wrote it, on one line */
} FileValue;

const char *file_value_pack(Arena *arena, const FileValue *value);

/* A bare name, as the results hold it, is a value too. */
FileValue file_value_unpack(const char *text);
const char *file_value_name(const char *text);

#endif

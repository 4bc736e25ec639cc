/* A job as the user wrote it: checked values with their places, not yet combined. */
#ifndef JOB_SOURCE_H
#define JOB_SOURCE_H

#include "settings/keys.h"

enum {
    MAX_JOB_BYTES = 1 << 20,
    MAX_JOB_NESTING = 5, /* the job, its grid, a block, an axis, a schedule */
    MAX_JOB_VALUES = 1000000,
};

/* A key's values in one block; none if the block does not give the key. */
typedef struct Entry {
    Value *values;
    int count;
    const char *place; /* "job.yaml:12" or "--set" */
} Entry;

typedef struct Block {
    Entry *entries; /* by position in the key table */
    const char *place;
} Block;

typedef struct Source {
    const char *text;
    Block top, overrides;
    Block *grid;
    int grid_count;
} Source;

/* `name` stands for the text in messages. Each override is KEY=VALUE, with the value in YAML. */
uf_status source_parse(Source *source, Arena *arena, const char *name, const char *text,
                       char *const *overrides, int override_count, uf_error *error);

#endif

/* Streams a file of measurements through a trial's network. Rank 0 reads and writes; every rank computes. */
#ifndef CLI_ESTIMATE_H
#define CLI_ESTIMATE_H

#include "group/group.h"
#include "io/arrays/array.h"
#include "model/choice.h"

/* The arrays are open on rank 0 alone. */
typedef struct ApplyFiles {
    Array input, truth;   /* the truth is zeroed if there is none */
    const char *output;   /* or NULL */
    ArrayAxis samples_in; /* of a square file, if the user said */
} ApplyFiles;

/* Collective. */
uf_status estimate_signals(const Choice *choice, ApplyFiles *files, Group world, uf_error *error);

#endif

/* Classifies new samples with a trial's rule, on one rank. */
#ifndef CLI_PREDICT_H
#define CLI_PREDICT_H

#include "io/arrays/array.h"
#include "model/choice.h"

typedef struct PredictFiles {
    const char *input;
    const char *truth;    /* the true labels, or NULL */
    const char *output;   /* NULL: standard output, unless there is a truth */
    ArrayAxis samples_in; /* of a square file, if the user said */
} PredictFiles;

uf_status predict_classes(const Choice *choice, const PredictFiles *files, uf_error *error);

#endif

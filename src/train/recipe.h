/* A recipe is a sequence of stages; the trainer runs any of them. */
#ifndef TRAIN_RECIPE_H
#define TRAIN_RECIPE_H

#include "network/network.h"

/* One run of Adam, from zero moments. */
typedef struct Stage {
    bool sketch;            /* trains the method's sketch, not the network itself */
    int first_layer, depth; /* these layers learn, from the error after the last of them */
    int steps;              /* at most */
    int patience;           /* ends this many steps after its best validation score; 0: never */
    int validate_every;
    float scalar_rate, matrix_rate; /* a matrix rate of 0 leaves the matrices alone */

    /* Descends the logarithm of the loss, in the logarithms of the scalars, with their gradient clipped and a
     * cosine schedule. Errors and thresholds span five decades; this treats every decade alike. */
    bool logarithmic;
    bool keep_best; /* ends on the parameters that were best on validation, its start included */
} Stage;

/* What the stages so far have done. */
typedef struct Course {
    int stages;
    int64_t steps;
    double gain_db; /* of the last stage, on validation */
} Course;

typedef struct Recipe {
    const char *name, *summary;
    int revision;         /* part of a trial's id: raise it when results change */
    const char *defaults; /* key=value words */
    const char *ignores;  /* training keys that do not apply */

    /* False when training is over. The network need only be laid out. */
    bool (*next_stage)(const Network *network, Course course, Stage *stage);
} Recipe;

/* Ends with a NULL name. */
extern const Recipe recipes[];

const Recipe *recipe_find(const char *name);

/* A guess at the steps that a recipe takes, counting a step through half the layers as half. */
double recipe_expected_steps(const Recipe *recipe, const Network *network);

#endif

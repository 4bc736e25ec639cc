/* Labels trials by the settings in which they differ from others of their method. */
#ifndef CLI_CONTRAST_H
#define CLI_CONTRAST_H

#include "methods/registry.h"
#include "settings/keys.h"

typedef struct Variation {
    bool started;
    Settings first;  /* each key's first value */
    Settings varies; /* set for the keys that have had a second */
} Variation;

/* Starts zeroed, but for its first member. */
typedef struct Contrast {
    KeyScope first_scope;                 /* SCOPE_MODEL leaves the problem's keys out of the labels */
    Variation by_method[MAX_METHODS + 1]; /* and one for those of other versions */
} Contrast;

void contrast_add(Contrast *contrast, const Settings *settings);

/* "lambda=0.2 p_max=13" */
uf_error contrast_label(const Contrast *contrast, const Settings *settings);

#endif

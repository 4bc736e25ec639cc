/* Finds a rule's features among those of new samples. */
#ifndef MODEL_MATCHING_H
#define MODEL_MATCHING_H

#include "io/cohort.h"
#include "model/rule.h"

typedef struct Matching {
    LinearModel model; /* on the cohort's features */
    bool by_position;  /* though the rule has names, since the cohort has none */
} Matching;

/* Also sets the cohort's axis; `stated` settles a doubt. The matching lives in the cohort's arena. */
uf_status rule_match(const Rule *rule, Cohort *cohort, ArrayAxis stated, Matching *matching, uf_error *error);

#endif

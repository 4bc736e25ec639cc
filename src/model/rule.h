/* A classification trial's decision rule, read back from its study with the names that go with it. */
#ifndef MODEL_RULE_H
#define MODEL_RULE_H

#include "classify/dataset.h"
#include "store/study_file.h"

typedef struct Rule {
    Record problem, trial; /* as they are in the file */
    LinearModel model;
    const double *standardised, *frequency; /* (model.weights.count) */
    size_t features;
    const char **feature_names; /* (features) */
    const char **classes;       /* negative, positive */
} Rule;

/* Free the rule whatever this returns. */
uf_status rule_read(Rule *rule, const StudyFile *file, const char *problem, const char *trial,
                    uf_error *error);
void rule_free(Rule *rule);

#endif

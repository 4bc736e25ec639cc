/* Labelled samples, synthetic or a user's, with their folds and the fits that trials start from. */
#ifndef PROBLEM_CLASS_PROBLEM_H
#define PROBLEM_CLASS_PROBLEM_H

#include "base/hash.h"
#include "base/record.h"
#include "classify/classifier.h"
#include "classify/synthetic.h"
#include "settings/settings.h"

/* What a job needs to know of the data. */
typedef struct Census {
    Id digest; /* of a user's values, labels and names */
    int features, folds;
    Capacity capacity;
} Census;

typedef struct ClassProblem {
    Arena arena;
    Classifier *classifier;
    Synthetic synthetic; /* zero for a user's data */
    Census census;
    Record description; /* the problem's group in the study file */
} ClassProblem;

/* An open problem and its id, which is empty until it is known. */
typedef struct NamedProblem {
    Id id;
    ClassProblem *problem;
} NamedProblem;

/* Takes the default if `folds` is unset. On failure *opened is NULL. */
uf_status class_problem_open(ClassProblem **opened, const Settings *settings, uf_error *error);
void class_problem_free(ClassProblem *problem);

#endif

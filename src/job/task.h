/* What differs between recovery and classification when a job is expanded and sized. */
#ifndef JOB_TASK_H
#define JOB_TASK_H

#include "job/files.h"

enum { MAX_VARIANTS = 18 };

/* The trials that one point of the grid stands for: several, where a default is a range. */
typedef struct Variants {
    Settings each[MAX_VARIANTS];
    int count;
} Variants;

typedef struct Task {
    const char *sides[2];       /* the keys of the problem's size */
    const char *default_method; /* NULL: the key's own */
    const char *defaults;       /* key=value words that take the place of the keys' own */

    /* The keys that a method reads; NULL if it cannot do this task. */
    const char *(*keys_of)(const char *method);

    /* The most variants of a point, without reading a file. */
    int (*count)(const Settings *point);

    /* Checks a point and its files, and fills in what follows from them. Sets checks->at_fault. */
    uf_status (*complete)(FileChecks *checks, Settings point, Variants *variants, uf_error *error);

    int (*revision)(const Settings *settings);

    /* Estimates: see trial.h. */
    double (*cost)(const Settings *settings);
    double (*memory_bytes)(const Settings *settings, int ranks);
    double (*stored_bytes)(const Settings *settings, bool with_weights);
    double (*problem_stored_bytes)(const Settings *settings);
    int (*useful_ranks)(const Settings *settings); /* of a trained trial */
} Task;

extern const Task recovery_task, classification_task;

static inline const Task *task_of(const Settings *settings) {
    return settings_classify(settings) ? &classification_task : &recovery_task;
}

#endif

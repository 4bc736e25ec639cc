/* Checks the files that a trial names, and fills in the settings that follow from them. */
#ifndef JOB_FILES_H
#define JOB_FILES_H

#include "problem/class_problem.h"
#include "settings/keys.h"

/* Remembers the files that a job has checked, so that each is read once. */
typedef struct FileChecks {
    Arena *arena;
    struct FileCheck *last;
    struct DataCheck *last_data;
    NamedProblem *opened; /* by the last check of data to classify */
    const Key *at_fault;  /* after a failure */
} FileChecks;

/* Sets m and n, the sizes of the three sets, and the contents of each file's value. */
uf_status files_resolve(FileChecks *checks, Settings *settings, uf_error *error);

/* Sets the default sparsity from those of the resolved `signals` that are not held out. */
uf_status files_suggest_sparsity(Settings *settings, uf_error *error);

#endif

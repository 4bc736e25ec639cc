#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/cli.h"
#include "job/job.h"
#include "store/store.h"

#define TIME_LIMIT_OPTION \
    { "time-limit", 0, "2h", "then save everything and exit 75; the same command continues" }

/* In the current folder: the file's name with a suffix, and .h5 for its extension. */
Path study_named_after(const char *source, const char *suffix);

/* Collective. Runs a job that rank 0 has read with this status, and prints the ranking. */
uf_status run_job(const Arguments *arguments, const Job *job, uf_status status, const char *output,
                  const char *time_limit, uf_error *error);

#endif

#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/cli.h"
#include "job/job.h"

/* Collective. Runs a job that rank 0 has read with this status, and prints the ranking. Without an output,
 * the study takes the name of `source` with .h5, in the current folder. */
uf_status run_job(const Arguments *arguments, const Job *job, uf_status status, const char *source,
                  const char *output, const char *time_limit, uf_error *error);

#endif

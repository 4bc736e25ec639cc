#include "cli/run.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/ranking.h"
#include "study/study.h"

#include <math.h>

enum { OUTPUT, TIME_LIMIT };

static const Option options[] = {
    [OUTPUT] = {"output", 'o', "STUDY.h5",
                "the study to start, continue or extend (default: the job's name)"},
    [TIME_LIMIT] = TIME_LIMIT_OPTION,
    SET_OPTION,
    {0},
};

Path study_named_after(const char *source, const char *suffix) {
    const char *name = strrchr(source, '/') ? strrchr(source, '/') + 1 : source, *dot = strrchr(name, '.');
    Path path;
    snprintf(path.text, sizeof path.text, "%.*s%s.h5",
             (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, suffix);
    return path;
}

uf_status run_job(const Arguments *arguments, const Job *job, uf_status status, const char *output,
                  const char *time_limit, uf_error *error) {
    Store store;
    StudyRequest request = {&store, arguments->command, INFINITY};
    if (!status && time_limit && !parse_duration(time_limit, &request.time_limit))
        status = BAD_INPUT(error, "--time-limit must be a time such as 90s, 45m, 2h or 1:30:00, not '%s'",
                           time_limit);
    if (!status)
        status = store_locate(&store, output, error);
    if (group_max_patiently(arguments->world, status))
        return group_agree(arguments->world, status, error);
    bool published = false;
    status = study_run(&request, job, &published, error);
    if (published && arguments->world.rank == 0) {
        uf_status shown = ranking_show(&store, false, status ? &(uf_error){""} : error);
        status = status ? status : shown;
    }
    return status;
}

static uf_status run(const Arguments *arguments, uf_error *error) {
    Job job = {0};
    const char *path = arguments->operands[0];
    uf_status status = UF_OK;
    if (arguments->world.rank == 0)
        status = job_read(&job, path, arguments->overrides, arguments->override_count, error);
    const char *output = arguments->options[OUTPUT];
    status = run_job(arguments, &job, status, output ? output : study_named_after(path, "").text,
                     arguments->options[TIME_LIMIT], error);
    job_free(&job);
    return status;
}

const Command run_command = {"run",
                             "JOB",
                             "Run a study, or continue or extend one.",
                             options,
                             .needs_mpi = true,
                             .is_parallel = true,
                             .run = run};

#include "base/common.h"
#include "cli/cli.h"
#include "cli/contrast.h"
#include "job/job.h"
#include "study/queue.h"

#include <stdlib.h>
#include <unistd.h>

enum { RANKS };

static const Option options[] = {
    [RANKS] = {"ranks", 'n', "N", "plan for this many ranks (default: this machine's cores)"},
    SET_OPTION,
    {0},
};

static int by_problem(const void *a, const void *b) {
    return strcmp((*(const Trial *const *)a)->problem.text, (*(const Trial *const *)b)->problem.text);
}

/* Counts the problems. With `keep_weights: best` it reckons with each problem's largest trial. */
static double file_bytes(const Trial **trials, int count, int *problems) {
    double bytes = 0;
    qsort(trials, count, sizeof(const Trial *), by_problem);
    for (int first = 0, end = 0; first < count; first = end, ++*problems) {
        double best = 0;
        for (; end < count && by_problem(trials + first, trials + end) == 0; end++) {
            int keep = trials[end]->settings.keep_weights;
            bytes += trial_stored_bytes(trials[end], keep == KEEP_ALL);
            best = fmax(best, keep == KEEP_BEST ? trial_stored_bytes(trials[end], true) : 0);
        }
        bytes += best + trial_problem_stored_bytes(trials[first]);
    }
    return bytes;
}

/* The first trials are sized with all ranks idle; each later one gets the ranks of one that has ended. */
static void print_trials(Queue queue, int ranks, double *memory, int *groups) {
    Contrast contrast = {0};
    for (int i = 0; i < queue.count; i++)
        contrast_add(&contrast, &queue.trials[i]->settings);
    printf("%-12s  %-11s %5s %9s  %s\n", "trial", "method", "ranks", "memory", "settings that vary");
    for (int idle = queue_workers(&queue, ranks), size = 0; queue.next < queue.count;) {
        const Trial *trial = queue_take(&queue, idle, &size);
        *groups += trial != NULL;
        idle = trial ? idle - size : 0;
        if (!trial)
            trial = queue_take(&queue, size, &size);
        *memory = fmax(*memory, trial_memory_bytes(trial, size));
        printf("%s  %-11s %5d %9s  %s\n", trial->id.text, trial->settings.method, size,
               format_bytes(trial_memory_bytes(trial, size)).text,
               contrast_label(&contrast, &trial->settings).message);
    }
}

static uf_status print_plan(Job *job, int ranks, uf_error *error) {
    const Trial **trials = ARENA_NEW(&job->arena, const Trial *, job->count);
    if (!trials)
        return OUT_OF_MEMORY(error);
    for (int i = 0; i < job->count; i++)
        trials[i] = &job->trials[i];
    int problems = 0, groups = 0;
    double bytes = file_bytes(trials, job->count, &problems), memory = 0;
    Queue queue = queue_of(trials, job->count);
    uf_status status = queue_check(&queue, ranks, error);
    if (status)
        return status;
    print_trials(queue, ranks, &memory, &groups);
    printf("\n%d trial%s of %d problem%s, listed in the order that they start\n", job->count,
           plural(job->count), problems, plural(problems));
    printf("%d rank%s, in %d group%s at first\n", ranks, plural(ranks), groups, plural(groups));
    printf("memory: up to %s a rank\nfile size: about %s\n", format_bytes(memory).text,
           format_bytes(bytes).text);
    return UF_OK;
}

static uf_status plan(const Arguments *arguments, uf_error *error) {
    const char *given = arguments->options[RANKS];
    char *end = NULL;
    long ranks = given                       ? strtol(given, &end, 10)
                 : arguments->world.size > 1 ? arguments->world.size
                                             : sysconf(_SC_NPROCESSORS_ONLN);
    if (given && (*end || ranks < 1 || ranks > 1000000))
        return BAD_INPUT(error, "--ranks must be a whole number from 1 to 1000000, not '%s'", given);
    Job job;
    uf_status status =
        job_read(&job, arguments->operands[0], arguments->overrides, arguments->override_count, error);
    for (int i = 0; !status && !given && i < job.count; i++)
        ranks = MAX(ranks, job.trials[i].settings.ranks_per_trial);
    if (!status)
        status = print_plan(&job, (int)ranks, error);
    job_free(&job);
    return status;
}

const Command plan_command = {"plan", "JOB",
                              "Check a job and print its trials, rank groups, memory and file size.", options,
                              .run = plan};

#include "job/job.h"
#include "study/queue.h"

#include <criterion/criterion.h>

static Job job;
static const Trial *trials[64];

static Queue queue_for(const char *text) {
    uf_error error = {""};
    job_free(&job);
    cr_assert_eq(job_parse(&job, "job.yaml", text, NULL, 0, &error), UF_OK, "%s", error.message);
    for (int i = 0; i < job.count; i++)
        trials[i] = &job.trials[i];
    return queue_of(trials, job.count);
}

static void free_job(void) {
    job_free(&job);
}

TestSuite(queue, .fini = free_job);

Test(queue, hands_out_each_trial_once_the_costliest_first) {
    Queue queue = queue_for("method: [ista, lista]\nlayers: [2, 8]\nseed: [1, 2]");
    int seen = 0, ranks = 0;
    double last_cost = 1e300;
    for (const Trial *trial = NULL; (trial = queue_take(&queue, 1, &ranks)); last_cost = trial->cost) {
        cr_expect(ranks == 1 && trial->cost <= last_cost);
        seen += 1 << trial->position;
    }
    cr_expect_eq(seen, 0xFF);
}

Test(queue, spare_ranks_join_trials_but_starve_none) {
    for (int ranks = 4; ranks <= 40; ranks++) {
        Queue queue = queue_for("method: [lista, lista-cp, lista-cpss, ista]\nbatch: 1024");
        int idle = ranks, size = 0;
        for (const Trial *trial = NULL; (trial = queue_take(&queue, idle, &size)); idle -= size)
            cr_expect(size >= 1 && size <= trial_useful_ranks(trial));
        cr_expect(queue.next == 4 && idle >= 0 && idle <= 1, "%d of %d ranks idle", idle, ranks);
    }
}

Test(queue, a_fixed_group_waits_for_its_ranks_or_is_refused) {
    Queue queue = queue_for("ranks_per_trial: 3");
    int size = 0;
    cr_expect_eq(queue_check(&queue, 2, NULL), UF_BAD_INPUT);
    cr_expect_eq(queue_check(&queue, 3, NULL), UF_OK);
    cr_expect_null(queue_take(&queue, 2, &size));
    cr_expect(queue_take(&queue, 9, &size) && size == 3);
}

Test(queue, rank_0_only_serves_among_many_groups_that_will_ask_again) {
#define FORTY_TRIALS "seed: [1, 2, 3, 4, 5, 6, 7, 8]\nlayers: [1, 2, 3, 4, 5]\n"
    Queue queue = queue_for(FORTY_TRIALS);
    cr_expect_eq(queue_workers(&queue, 31), 31);
    cr_expect_eq(queue_workers(&queue, 32), 31);
    cr_expect_eq(queue_workers(&queue, 40), 40);
    queue = queue_for(FORTY_TRIALS "ranks_per_trial: 16");
    cr_expect_eq(queue_workers(&queue, 32), 32);
    cr_expect_eq(queue_workers(&queue, 512), 511);
}

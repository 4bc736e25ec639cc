#include "study/worker.h"

#include "base/clock.h"
#include "store/piece.h"
#include "store/study_file.h"
#include "study/class_trial.h"
#include "study/network_trial.h"

#include <stdlib.h>
#include <unistd.h>

static const size_t CACHE_BYTES = (size_t)128 << 20;

/* A shorter trial is redone faster than its piece is forced to disk. */
static const double WORTH_SYNCING_SECONDS = 1;

static void forget(CachedProblem *cached) {
    if (cached->problem)
        problem_close(cached->problem);
    free(cached->problem);
    *cached = (CachedProblem){0};
}

void worker_close(Worker *worker) {
    for (int i = 0; i < CACHED_PROBLEMS; i++)
        forget(&worker->problems[i]);
    class_problem_free(worker->classified.problem);
}

/* Brings the trial's problem to the front of the cache, making it if some rank of the group lacks it. */
static uf_status fetch_problem(Worker *worker, const Trial *trial, Group group, uf_error *error) {
    CachedProblem *cache = worker->problems;
    int place = 0;
    while (place < CACHED_PROBLEMS &&
           !(cache[place].group_size == group.size && strcmp(cache[place].id.text, trial->problem.text) == 0))
        place++;
    bool missing = group_max(group, place == CACHED_PROBLEMS);
    place = MIN(place, CACHED_PROBLEMS - 1);
    CachedProblem found = cache[place];
    memmove(cache + 1, cache, sizeof *cache * place);
    cache[0] = found;
    if (!missing)
        return UF_OK;
    forget(cache);
    for (size_t i = 1, bytes = 0; i < CACHED_PROBLEMS; i++)
        if (cache[i].problem && (bytes += cache[i].problem->arena.bytes) > CACHE_BYTES)
            forget(&cache[i]);
    *cache = (CachedProblem){trial->problem, group.size, calloc(1, sizeof(Problem))};
    uf_status status = group_agree(group, cache->problem ? UF_OK : OUT_OF_MEMORY(error), error);
    if (status || (status = problem_open(cache->problem, &trial->settings, worker->kernels, group, error)))
        forget(cache);
    return status;
}

static uf_status fetch_class_problem(Worker *worker, TrialRun *run, uf_error *error) {
    Id id = run->trial->problem;
    NamedProblem *kept = strcmp(worker->lent.id.text, id.text) == 0 ? &worker->lent : &worker->classified;
    uf_status status = UF_OK;
    if (strcmp(kept->id.text, id.text) != 0) {
        class_problem_free(kept->problem);
        status = class_problem_open(&kept->problem, &run->trial->settings, error);
        kept->id = status ? (Id){""} : id;
    }
    run->class_problem = kept->problem;
    return status;
}

static uf_status open_problem(Worker *worker, TrialRun *run, uf_error *error) {
    if (settings_classify(&run->trial->settings))
        return fetch_class_problem(worker, run, error);
    uf_status status = fetch_problem(worker, run->trial, run->group, error);
    run->problem = status ? NULL : worker->problems->problem;
    return status;
}

/* A problem can be made again, so its piece is never forced to disk. */
static uf_status save_problem(const TrialRun *run, uf_error *error) {
    Path path = store_piece(run->worker->store, PIECE_PROBLEM, run->trial->problem.text);
    if (run->class_problem)
        return piece_write(path.text, &run->class_problem->description, 1, false, error);
    Record record = {0};
    problem_export(run->problem, &record);
    uf_status status = piece_write(path.text, &record, 1, false, error);
    record_free(&record);
    return status;
}

static bool problem_is_saved(const Worker *worker, const Assignment *assignment) {
    Path path = store_piece(worker->store, PIECE_PROBLEM, assignment->trial.problem.text);
    return assignment->problem_known || path_exists(&path);
}

/* Takes the weights out of the trial's group, and makes them a record of their own if they may be kept. */
static void set_weights_apart(Record *records, bool keep) {
    for (Field **link = &records[TRIAL_GROUP].first, *field = NULL; (field = *link);) {
        if (field_is_weights(field) && keep)
            record_link(&records[TRIAL_WEIGHTS], field->name, field->type, field->shape, field->data,
                        field->bytes);
        if (field_is_weights(field))
            *link = field->next;
        else
            link = &field->next;
    }
}

/* A trial's piece is written after its problem's, so that it implies it, even if it ends before the trial
 * that was to save the problem has begun. */
static uf_status save_trial(const Worker *worker, const Assignment *assignment, TrialRun *run,
                            const Report *report, uf_error *error) {
    static const char *const statuses[] = {
        [OUTCOME_DONE] = "done", [OUTCOME_DIVERGED] = "diverged", [OUTCOME_FAILED] = "failed"};
    const Trial *trial = &assignment->trial;
    Record *row = &run->records[TRIAL_ROW];
    bool durable = run->earlier_seconds + report->seconds > WORTH_SYNCING_SECONDS;
    uf_status status = (run->problem || run->class_problem) && !problem_is_saved(worker, assignment)
                           ? save_problem(run, error)
                           : UF_OK;
    if (status || assignment->problem_only)
        return status;
    record_text(row, "status", statuses[report->outcome]);
    record_text(row, "message", report->outcome == OUTCOME_FAILED ? report->text.message : "");
    record_real(row, "seconds", run->earlier_seconds + report->seconds);
    record_integer(row, "ranks", assignment->rank_count);
    record_integer(row, "run", assignment->run);
    record_integer(row, ".keep_weights", trial->settings.keep_weights);
    set_weights_apart(run->records, trial->settings.keep_weights != KEEP_NONE);
    status = piece_write(store_piece(worker->store, PIECE_TRIAL, trial->id.text).text, run->records,
                         TRIAL_RECORDS, durable, error);
    if (!status && report->outcome != OUTCOME_FAILED)
        unlink(store_piece(worker->store, PIECE_CHECKPOINT, trial->id.text).text);
    return status;
}

static Group group_join(const Assignment *assignment) {
    if (assignment->rank_count == 1)
        return SOLO;
    MPI_Group world = MPI_GROUP_NULL, members = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, assignment->rank_count, assignment->ranks, &members);
    MPI_Comm_create_group(MPI_COMM_WORLD, members, 0, &comm);
    MPI_Group_free(&members);
    MPI_Group_free(&world);
    return group_of(comm);
}

Report worker_run(Worker *worker, const Assignment *assignment) {
    TrialRun run = {.trial = &assignment->trial, .worker = worker, .group = group_join(assignment)};
    Report report = {OUTCOME_FAILED, 0, {""}};
    uint64_t mode = denormals_flush();
    if (settings_classify(&run.trial->settings)) /* its data may have been loaded before, unflushed */
        denormals_restore(mode);
    trial_describe(run.trial, &run.records[TRIAL_ROW]);
    uf_status status = open_problem(worker, &run, &report.text);
    if (!status && assignment->saves_problem && run.group.rank == 0)
        save_problem(&run, NULL); /* if this fails, save_trial tries again */
    run.started = clock_seconds();
    if (!status)
        report.outcome = assignment->problem_only ? OUTCOME_DONE
                         : run.class_problem      ? class_trial_run(&run, &report.text)
                                                  : network_trial_run(&run, &report.text);
    denormals_restore(mode);
    report.seconds = clock_seconds() - run.started;
    if (run.group.rank == 0 && report.outcome <= OUTCOME_FAILED &&
        save_trial(worker, assignment, &run, &report, &report.text))
        report.outcome = OUTCOME_UNSAVED;
    for (int i = 0; i < TRIAL_RECORDS; i++)
        record_free(&run.records[i]);
    if (run.group.size > 1)
        MPI_Comm_free(&run.group.comm);
    return report;
}

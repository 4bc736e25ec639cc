#include "study/study.h"

#include "base/text.h"
#include "store/assemble.h"
#include "store/piece.h"
#include "study/dispatcher.h"
#include "study/provenance.h"
#include "study/stop.h"

#include <errno.h>
#include <unistd.h>

/* A damaged piece may be found only as the file is assembled; then its work is redone in another round. */
enum { MOST_ROUNDS = 3 };

typedef struct Study {
    const StudyRequest *request;
    const Store *store;
    const Job *job;
    Group world;
    Worker worker;
    Lock lock;
    const Trial **pending; /* room for the whole job */
    int failures;
    uf_error *error;
} Study;

/* A finished trial is pending too if its problem's piece was lost, without which it cannot be published. */
static bool is_pending(const Study *study, const Inventory *inventory, const Trial *trial) {
    if (!inventory_is_finished(inventory, trial->id.text))
        return true;
    Path problem = store_piece(study->store, PIECE_PROBLEM, trial->problem.text);
    return inventory_find(inventory, trial->id.text) >= inventory->published &&
           !study_file_has(&inventory->file, "problems", trial->problem.text) && !path_exists(&problem);
}

static Queue pending_trials(const Study *study, const Inventory *inventory) {
    int count = 0;
    for (const Trial *trial = study->job->trials; trial < study->job->trials + study->job->count; trial++)
        if (is_pending(study, inventory, trial))
            study->pending[count++] = trial;
    return queue_of(study->pending, count);
}

/* Runs the pending trials as one run of the study's record. */
static uf_status run_round(Study *study, const Inventory *inventory, Queue queue) {
    int finished = 0, unlisted = 0;
    for (const Trial *trial = study->job->trials; trial < study->job->trials + study->job->count; trial++) {
        finished += inventory_is_finished(inventory, trial->id.text);
        unlisted += inventory_find(inventory, trial->id.text) < 0;
    }
    Round round = {queue,
                   inventory,
                   &study->lock,
                   inventory->last_run + 1,
                   meter_start(finished, study->job->count, queue.cost, study->world.size),
                   0};
    Path path = store_piece(study->store, PIECE_RUN, format_real(round.run).text);
    Record record = {0};
    provenance_record(&record, study->job->text, study->request->command, study->worker.kernels->name,
                      study->world.size);
    record_integer(&record, "@study_trials", inventory->results.rows + unlisted);
    uf_status status = piece_write(path.text, &record, 1, false, study->error);
    if (!status) {
        fprintf(stderr, "%s: %d of %d trials to run, on %d rank%s with %s kernels\n", study->store->file.text,
                study->job->count - finished, study->job->count, study->world.size, plural(study->world.size),
                study->worker.kernels->name);
        status = dispatch(&round, &study->worker, study->error);
        provenance_stamp(&record, "@ended");
        piece_write(path.text, &record, 1, false, NULL); /* the first version will do if this fails */
    }
    study->failures = round.failures;
    if (status == UF_STOPPED)
        error_format(study->error, "stopped with %d of %d trials finished; the same command continues",
                     round.meter.done, study->job->count);
    record_free(&record);
    return status;
}

/* On rank 0, with the lock. */
static uf_status complete(Study *study) {
    for (int round = 0;; round++) {
        Inventory inventory;
        uf_status status = inventory_read(&inventory, study->store, tell_user, study->error);
        Queue queue = status ? (Queue){0} : pending_trials(study, &inventory);
        bool complete = round > 0 && queue.count <= study->failures;
        if (!status && !complete && round == MOST_ROUNDS)
            status = FAILED(study->error, "the pieces in %s keep being damaged", study->store->folder.text);
        if (!status && !complete && queue.count > 0)
            status = run_round(study, &inventory, queue);
        inventory_close(&inventory);
        if (!status && complete && study->failures == 0)
            store_drop_checkpoints(&study->lock, tell_user);
        if (status || complete)
            return status;
        if (queue.count == 0) /* a run with nothing else to do must get the file written */
            stop_after(INFINITY);
        if ((status = store_assemble(&study->lock, tell_user, stop_requested, study->error)) == UF_STOPPED)
            error_format(study->error, "stopped with every trial finished; the same command writes the file");
        if (status)
            return status;
    }
}

/* On rank 0. Refuses what can be refused before anything is written, and takes the lock if there is work. */
static uf_status prepare(Study *study, Arena *arena, bool *has_work) {
    const Store *store = study->store;
    if (!(study->pending = ARENA_NEW(arena, const Trial *, study->job->count)))
        return OUT_OF_MEMORY(study->error);
    Inventory inventory;
    uf_status status = inventory_read(&inventory, store, NULL, study->error);
    Queue queue = status ? (Queue){0} : pending_trials(study, &inventory);
    inventory_close(&inventory);
    if (status || (status = queue_check(&queue, study->world.size, study->error)))
        return status;
    if (queue.count == 0 && !path_exists(&store->folder)) {
        fprintf(stderr, "%s: all %d trials are finished\n", store->file.text, study->job->count);
        return UF_OK;
    }
    status = lock_acquire(&study->lock, store, tell_user, study->error);
    *has_work = !status;
    return status;
}

static uf_status check_access(const Study *study) {
    char host[HOST_NAME_MAX + 1] = "";
    if (access(study->store->folder.text, W_OK) == 0)
        return UF_OK;
    int problem = errno;
    gethostname(host, HOST_NAME_MAX);
    return BAD_INPUT(
        study->error,
        "rank %d on %s cannot write %s: %s; the study must be on a file system that all ranks share",
        study->world.rank, host, study->store->folder.text, strerror(problem));
}

uf_status study_run(const StudyRequest *request, const Job *job, bool *published, uf_error *error) {
    Study study = {request,       request->store, job, group_world(), .worker.store = request->store,
                   .error = error};
    bool is_first = study.world.rank == 0, has_lock = false;
    Arena arena = {0};
    uf_status status = group_agree(study.world, kernels_choose(&study.worker.kernels, error), error);
    if (!status && is_first) {
        study.worker.lent = job->opened;
        stop_after(request->time_limit);
        status = prepare(&study, &arena, &has_lock);
    }
    bool has_work = group_max_patiently(study.world, has_lock);
    status = group_agree(study.world, has_work ? check_access(&study) : status, error);
    if (!status && has_work && !is_first)
        status = serve(&study.worker);
    else if (!status && has_work)
        dismiss(status = complete(&study));
    *published = !status;
    worker_close(&study.worker);
    if (has_lock)
        lock_release(&study.lock);
    arena_free(&arena);
    if (!status && group_max(study.world, study.failures))
        return FAILED(error, "%d of the trials failed; the same command tries them again", study.failures);
    return status;
}

#include "study/dispatcher.h"

#include "base/clock.h"
#include "study/stop.h"

#include <search.h>

/* What one rank is doing. */
typedef struct Post {
    const Trial *trial; /* NULL: idle */
    int leader;
} Post;

typedef struct Dispatcher {
    Round *round;
    int ranks, idle; /* rank 0 is not counted as idle if it only serves */
    Post *posts;
    int *members, *own_members;
    void *problems; /* a tree of the ids of those handed out so far */
    Assignment own; /* rank 0's, while it has ranks */
    uf_status status;
    uf_error *error;
} Dispatcher;

static void stop_all(Dispatcher *dispatcher, uf_status status) {
    for (int rank = 1; rank < dispatcher->ranks && !dispatcher->status; rank++)
        if (dispatcher->posts[rank].trial)
            MPI_Send(NULL, 0, MPI_BYTE, rank, TAG_STOP, MPI_COMM_WORLD);
    if (dispatcher->status != UF_FAILED)
        dispatcher->status = status;
}

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

static void keep_text(void *text) {
    (void)text;
}

/* Whether this is the first trial handed out of a problem that has no piece. The order of the queue makes
 * that the same trial on any number of ranks, and so the same rounding in the problem's record. */
static bool is_first_to_save(Dispatcher *dispatcher, const Trial *trial) {
    const char **first = tsearch(trial->problem.text, &dispatcher->problems, by_text);
    Path piece = store_piece(dispatcher->round->lock->store, PIECE_PROBLEM, trial->problem.text);
    return first && *first == trial->problem.text && !path_exists(&piece);
}

/* Takes the highest idle ranks, so that rank 0 is the last to get work. */
static void assign(Dispatcher *dispatcher, const Trial *trial, int size) {
    const Inventory *inventory = dispatcher->round->inventory;
    for (int rank = dispatcher->ranks - 1, found = 0; found < size; rank--)
        if (!dispatcher->posts[rank].trial)
            dispatcher->members[size - ++found] = rank;
    for (int i = 0; i < size; i++)
        dispatcher->posts[dispatcher->members[i]] = (Post){trial, dispatcher->members[0]};
    dispatcher->idle -= size;
    bool problem_known = study_file_has(&inventory->file, "problems", trial->problem.text);
    Assignment assignment = {*trial,
                             dispatcher->round->run,
                             inventory_is_finished(inventory, trial->id.text),
                             problem_known,
                             !problem_known && is_first_to_save(dispatcher, trial),
                             size,
                             dispatcher->members};
    assignment_send(&assignment);
    if (dispatcher->members[0] == 0) {
        dispatcher->own = assignment;
        dispatcher->own.ranks = memcpy(dispatcher->own_members, dispatcher->members, sizeof(int) * size);
    }
}

static void take_report(Dispatcher *dispatcher, int leader, const Report *report) {
    Round *round = dispatcher->round;
    const Trial *trial = dispatcher->posts[leader].trial;
    int size = 0;
    for (Post *post = dispatcher->posts + leader; post < dispatcher->posts + dispatcher->ranks; post++)
        if (post->trial && post->leader == leader)
            post->trial = NULL, size++;
    dispatcher->idle += size;
    round->failures += report->outcome == OUTCOME_FAILED;
    if (report->outcome == OUTCOME_UNSAVED) {
        *dispatcher->error = report->text;
        stop_all(dispatcher, UF_FAILED);
    } else if (report->outcome == OUTCOME_STOPPED) {
        stop_all(dispatcher, UF_STOPPED);
    } else if (!inventory_is_finished(round->inventory, trial->id.text)) {
        meter_trial_ended(&round->meter, trial, size, report);
    }
}

static void take_message(Dispatcher *dispatcher, const MPI_Status *announced) {
    union {
        Report report;
        uf_error notice;
    } message;
    MPI_Recv(&message, sizeof message, MPI_BYTE, announced->MPI_SOURCE, announced->MPI_TAG, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    if (announced->MPI_TAG == TAG_REPORT)
        take_report(dispatcher, announced->MPI_SOURCE, &message.report);
    else
        tell_user(message.notice.message);
}

/* Even a run that is told to stop at once gives its ranks one assignment, so that every run gets somewhere.
 */
static bool attend(void *context) {
    Dispatcher *dispatcher = context;
    Round *round = dispatcher->round;
    MPI_Status announced;
    while (dispatcher->ranks > 1 && message_arrived(MPI_ANY_SOURCE, MPI_ANY_TAG, &announced))
        take_message(dispatcher, &announced);
    if (round->lock->lost && dispatcher->status != UF_FAILED)
        stop_all(dispatcher, FAILED(dispatcher->error, "another run has taken over the study"));
    if (round->queue.next > 0 && stop_requested())
        stop_all(dispatcher, UF_STOPPED);
    int size = 0;
    for (const Trial *trial = NULL;
         !dispatcher->status && (trial = queue_take(&round->queue, dispatcher->idle, &size));)
        assign(dispatcher, trial, size);
    meter_tick(&round->meter);
    return dispatcher->status != UF_OK;
}

uf_status dispatch(Round *round, Worker *worker, uf_error *error) {
    Arena arena = {0};
    int ranks = round->meter.ranks, workers = queue_workers(&round->queue, ranks);
    Dispatcher dispatcher = {round,
                             ranks,
                             workers,
                             ARENA_NEW(&arena, Post, ranks),
                             ARENA_NEW(&arena, int, ranks),
                             ARENA_NEW(&arena, int, ranks),
                             .error = error};
    worker->notify = tell_user;
    worker->poll = attend;
    worker->context = &dispatcher;
    for (int naps = 0; !arena.failed && (attend(&dispatcher), dispatcher.idle < workers);) {
        if (!dispatcher.posts[0].trial) {
            clock_nap(&naps);
            continue;
        }
        Report report = worker_run(worker, &dispatcher.own);
        take_report(&dispatcher, 0, &report);
        naps = 0;
    }
    worker->context = NULL;
    tdestroy(dispatcher.problems, keep_text);
    uf_status status = arena.failed ? OUT_OF_MEMORY(error) : dispatcher.status;
    arena_free(&arena);
    return status;
}

void dismiss(uf_status status) {
    int code = status;
    for (int rank = group_world().size - 1; rank > 0; rank--)
        MPI_Send(&code, 1, MPI_INT, rank, TAG_QUIT, MPI_COMM_WORLD);
}

static void notify_through_rank_0(const char *message) {
    MPI_Send(message, (int)strnlen(message, sizeof(uf_error) - 1) + 1, MPI_BYTE, 0, TAG_NOTICE,
             MPI_COMM_WORLD);
}

/* The order to stop stays unread until the trial has ended. */
static bool told_to_stop(void *context) {
    (void)context;
    MPI_Status announced;
    return stop_requested() || message_arrived(0, TAG_STOP, &announced);
}

static void run_assignment(Worker *worker, const MPI_Status *announced) {
    Arena arena = {0};
    Assignment assignment = assignment_receive(announced, &arena);
    Report report = worker_run(worker, &assignment);
    if (assignment.ranks[0] == group_world().rank)
        MPI_Send(&report, sizeof report, MPI_BYTE, 0, TAG_REPORT, MPI_COMM_WORLD);
    arena_free(&arena);
}

uf_status serve(Worker *worker) {
    worker->notify = notify_through_rank_0;
    worker->poll = told_to_stop;
    for (int naps = 0, code = 0;;) {
        MPI_Status announced;
        if (!message_arrived(0, MPI_ANY_TAG, &announced)) {
            clock_nap(&naps);
        } else if (announced.MPI_TAG == TAG_ASSIGNMENT) {
            run_assignment(worker, &announced);
            naps = 0;
        } else {
            MPI_Recv(&code, 1, MPI_INT, 0, announced.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (announced.MPI_TAG == TAG_QUIT)
                return code;
        }
    }
}

#include "store/assemble.h"

#include "base/common.h"
#include "base/text.h"
#include "io/atomic_file.h"
#include "store/inventory.h"
#include "store/results.h"
#include "store/verdict.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef struct Assembly {
    const Lock *lock;
    const Store *store;
    Inventory *inventory;
    StudyFile file; /* the new one */
    Notify *notify;
    bool (*should_stop)(void);
    uf_error *error;
} Assembly;

static uf_status copy_published(const Assembly *assembly, const char *to) {
    enum { AT_ONCE = 1 << 26 };
    int source = open(assembly->store->file.text, O_RDONLY), target = open(to, O_WRONLY);
    ssize_t sent = 0;
    while ((sent = sendfile(target, source, NULL, AT_ONCE)) > 0 && !assembly->should_stop())
        continue;
    uf_status status = sent < 0 ? FAILED(assembly->error, "cannot write %s: %s", to, strerror(errno))
                       : sent   ? UF_STOPPED
                                : UF_OK;
    close(source);
    close(target);
    return status;
}

/* Copies a run or a problem unless the file has it. UF_BAD_INPUT: a problem's piece is damaged or gone.
 * A run's cannot be redone, so then its group is empty. */
static uf_status add_shared(const Assembly *assembly, PieceKind kind, const char *section, const char *id) {
    if (study_file_has(&assembly->file, section, id))
        return UF_OK;
    Path path = store_piece(assembly->store, kind, id);
    Record record = {0};
    uf_status status = path_exists(&path)
                           ? inventory_read_piece(&path, &record, 1, assembly->notify, assembly->error)
                           : UF_BAD_INPUT;
    if (!status || (status == UF_BAD_INPUT && kind == PIECE_RUN))
        status = study_file_write(&assembly->file, section, id, &record, 1, assembly->error);
    record_free(&record);
    return status;
}

/* Weights that the file will not keep are never read. */
static uf_status copy_trial(const Assembly *assembly, const char *id, bool with_weights) {
    Path path = store_piece(assembly->store, PIECE_TRIAL, id);
    Record records[TRIAL_RECORDS] = {0};
    int count = with_weights ? TRIAL_RECORDS : TRIAL_WEIGHTS;
    uf_status status = inventory_read_piece(&path, records, count, assembly->notify, assembly->error);
    if (!status)
        status = study_file_write(&assembly->file, "trials", id, records + TRIAL_GROUP, count - TRIAL_GROUP,
                                  assembly->error);
    for (int i = 0; i < count; i++)
        record_free(&records[i]);
    return status;
}

/* UF_BAD_INPUT: the trial cannot go in yet, since a piece has to be redone. */
static uf_status add_trial(const Assembly *assembly, int row, bool is_best) {
    const Table *table = &assembly->inventory->results;
    const char *id = table_text(table, "id", row);
    bool has_failed = !inventory_is_finished(assembly->inventory, id);
    uf_status status = add_shared(assembly, PIECE_PROBLEM, "problems", table_text(table, "problem", row));
    if (status && !(status == UF_BAD_INPUT && has_failed))
        return status;
    status = add_shared(assembly, PIECE_RUN, "runs", format_real(table_number(table, "run", row)).text);
    if (status || has_failed)
        return status;
    return copy_trial(assembly, id, is_best || table_number(table, ".keep_weights", row) == KEEP_ALL);
}

/* Leaves in the table the rows that the new file has. */
static uf_status add_trials(const Assembly *assembly) {
    Table *table = &assembly->inventory->results;
    bool *best = ARENA_NEW(&table->arena, bool, table->rows);
    int *kept = ARENA_NEW(&table->arena, int, table->rows), count = 0;
    if (table->arena.failed || !results_mark_best(table, best))
        return OUT_OF_MEMORY(assembly->error);
    for (int row = 0; row < table->rows; row++) {
        uf_status status = row < assembly->inventory->published ? UF_OK
                           : assembly->should_stop()            ? UF_STOPPED
                                                                : add_trial(assembly, row, best[row]);
        if (status == UF_OK)
            kept[count++] = row;
        else if (status != UF_BAD_INPUT)
            return status;
    }
    table_select(table, kept, count);
    return table->arena.failed ? OUT_OF_MEMORY(assembly->error) : UF_OK;
}

/* The new file grows inside the folder, where the next run sweeps it up if this one is killed. */
static uf_status publish(Assembly *assembly) {
    const Store *store = assembly->store;
    const Table *table = &assembly->inventory->results;
    AtomicFile next;
    bool fresh = assembly->inventory->file.id < 0;
    if (atomic_file_begin(&next, store_path(store, "study").text, assembly->error))
        return UF_FAILED;
    memcpy(next.path, store->file.text, sizeof next.path);
    uf_status status = fresh ? UF_OK : copy_published(assembly, next.temporary);
    if (!status && !(status = study_file_edit(&assembly->file, next.temporary, store->file.text, fresh,
                                              assembly->error))) {
        if (!(status = add_trials(assembly)))
            status = verdicts_write(&assembly->file, table, assembly->inventory->published, assembly->error);
        if (!status && table->rows > 0)
            status = study_file_write_results(&assembly->file, table, assembly->error);
        status = study_file_close(&assembly->file, status, assembly->error);
    }
    if (!status && !lock_is_held(assembly->lock))
        status = FAILED(assembly->error, "another run has taken over the study");
    if (!status && table->rows > 0)
        return atomic_file_publish(&next, assembly->error);
    atomic_file_discard(&next);
    return status;
}

/* Whether the published file makes this piece needless. A run's piece is needed while any trial's is. */
static bool is_needless(const Inventory *inventory, const char *name) {
    const char *id = store_piece_id(PIECE_TRIAL, name);
    if (id)
        return inventory_find(inventory, id) >= 0 && inventory_find(inventory, id) < inventory->published;
    if ((id = store_piece_id(PIECE_CHECKPOINT, name)))
        return inventory_is_finished(inventory, id);
    return inventory->published == inventory->results.rows &&
           (store_piece_id(PIECE_RUN, name) || store_piece_id(PIECE_PROBLEM, name));
}

static uf_status remove_needless(const Store *store, const char *name, void *inventory) {
    if (is_needless(inventory, name))
        unlink(store_path(store, name).text);
    return UF_OK;
}

uf_status store_assemble(const Lock *lock, Notify *notify, bool (*should_stop)(void), uf_error *error) {
    const Store *store = lock->store;
    Inventory inventory;
    Assembly assembly = {lock,          store, &inventory, .notify = notify, .should_stop = should_stop,
                         .error = error};
    uf_status status = inventory_read(&inventory, store, notify, error);
    if (!status && inventory.published < inventory.results.rows && !(status = publish(&assembly))) {
        inventory_close(&inventory); /* nothing is removed but on the word of the published file */
        status = inventory_read(&inventory, store, notify, error);
    }
    if (!status)
        status = store_visit(store, remove_needless, &inventory, error);
    inventory_close(&inventory);
    return status;
}

static uf_status drop_checkpoint(const Store *store, const char *name, void *count) {
    if (store_piece_id(PIECE_CHECKPOINT, name))
        *(int *)count += unlink(store_path(store, name).text) == 0;
    return UF_OK;
}

void store_drop_checkpoints(const Lock *lock, Notify *notify) {
    int count = 0;
    uf_error notice;
    store_visit(lock->store, drop_checkpoint, &count, NULL);
    error_format(&notice, "dropped %d unfinished trial%s that the job no longer has", count, plural(count));
    if (count > 0)
        notify(notice.message);
}

#include "store/inventory.h"

#include "base/common.h"
#include "base/text.h"
#include "store/piece.h"
#include "store/results.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

uf_status inventory_read_piece(const Path *path, Record *records, int count, Notify *notify,
                               uf_error *error) {
    uf_status status = piece_read(path->text, records, count, error);
    if (status == UF_BAD_INPUT && notify) {
        unlink(path->text);
        error_format(error, "%s; it was removed, and any work in it will be redone", error->message);
        notify(error->message);
    }
    return status;
}

typedef struct Reader {
    Inventory *inventory;
    Notify *notify;
    uf_error *error;
} Reader;

/* Adds a trial's row, or notes a run. */
static uf_status read_entry(const Store *store, const char *name, void *context) {
    const Reader *reader = context;
    Inventory *inventory = reader->inventory;
    const char *run = store_piece_id(PIECE_RUN, name);
    if (!run && !store_piece_id(PIECE_TRIAL, name))
        return UF_OK;
    Path path = store_path(store, name);
    Record record = {0};
    uf_status status = inventory_read_piece(&path, &record, 1, reader->notify, reader->error);
    if (run && strtol(run, NULL, 10) > inventory->last_run) {
        inventory->last_run = (int)strtol(run, NULL, 10);
        inventory->expected_rows = status ? 0 : (int)record_get_number(&record, "@study_trials");
    } else if (!run && !status) {
        table_append(&inventory->results, &record);
    }
    record_free(&record);
    /* A piece that has gone was published by a running study. */
    return status == UF_FAILED && path_exists(&path) ? status : UF_OK;
}

static bool has_failed(const Table *table, int row) {
    return strcmp(table_text(table, "status", row), "failed") == 0;
}

static bool is_retry(const Table *table, int row, int earlier) {
    return has_failed(table, earlier) &&
           table_number(table, "run", row) > table_number(table, "run", earlier);
}

static int by_position(const void *a, const void *b, void *column) {
    const Cell *cells = ((const Column *)column)->cells;
    double left = cells[*(const int *)a].number, right = cells[*(const int *)b].number;
    return left != right ? (left > right) - (left < right) : *(const int *)a - *(const int *)b;
}

/* A trial can be both published and a piece: a retry replaces a failure, and otherwise a run was killed
 * before it had removed its pieces. The pieces that remain take the order of the job. */
static void merge_rows(Inventory *inventory) {
    Table *table = &inventory->results;
    int *rows = results_sorted_by(table, "id", &table->arena), kept = 0, published = inventory->published;
    bool *dropped = ARENA_NEW(&table->arena, bool, table->rows);
    if (table->arena.failed || table->rows == published)
        return;
    for (int i = 1; i < table->rows; i++)
        if (strcmp(table_text(table, "id", rows[i - 1]), table_text(table, "id", rows[i])) == 0)
            dropped[is_retry(table, rows[i], rows[i - 1]) ? rows[i - 1] : rows[i]] = true;
    for (int row = 0; row < table->rows; row++)
        if (dropped[row])
            inventory->published -= row < published;
        else
            rows[kept++] = row;
    qsort_r(rows + inventory->published, kept - inventory->published, sizeof *rows, by_position,
            (void *)table_find(table, "position"));
    table_select(table, rows, kept);
}

static uf_status read_once(Inventory *inventory, const Store *store, Notify *notify, uf_error *error) {
    Table *table = &inventory->results;
    uf_status status = UF_OK;
    if (path_exists(&store->file) && !(status = study_file_open(&inventory->file, store->file.text, error)))
        status = study_file_read_results(&inventory->file, table, error);
    inventory->published = table->rows;
    if (status || (status = store_visit(store, read_entry, &(Reader){inventory, notify, error}, error)))
        return status;
    merge_rows(inventory);
    for (int row = 0; row < table->rows; row++)
        inventory->last_run = (int)fmax(inventory->last_run, table_number(table, "run", row));
    inventory->by_id = results_sorted_by(table, "id", &table->arena);
    return table->arena.failed ? OUT_OF_MEMORY(error) : UF_OK;
}

static ino_t file_identity(const Store *store) {
    struct stat status;
    return stat(store->file.text, &status) == 0 ? status.st_ino : 0;
}

/* If a run publishes meanwhile, pieces vanish before they are read: then read again. */
uf_status inventory_read(Inventory *inventory, const Store *store, Notify *notify, uf_error *error) {
    for (;;) {
        *inventory = (Inventory){.file.id = H5I_INVALID_HID};
        ino_t identity = file_identity(store);
        uf_status status = read_once(inventory, store, notify, error);
        if (file_identity(store) == identity)
            return status;
        inventory_close(inventory);
    }
}

void inventory_close(Inventory *inventory) {
    study_file_close(&inventory->file, UF_OK, NULL);
    table_free(&inventory->results);
}

int inventory_find(const Inventory *inventory, const char *id) {
    for (int low = 0, high = inventory->results.rows; low < high;) {
        int middle = (low + high) / 2,
            order = strcmp(id, table_text(&inventory->results, "id", inventory->by_id[middle]));
        if (order == 0)
            return inventory->by_id[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

bool inventory_is_finished(const Inventory *inventory, const char *id) {
    int row = inventory_find(inventory, id);
    return row >= 0 && !has_failed(&inventory->results, row);
}

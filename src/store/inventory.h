/* What a study has finished so far, published or not. Reading it needs no lock. */
#ifndef STORE_INVENTORY_H
#define STORE_INVENTORY_H

#include "store/store.h"
#include "store/study_file.h"

typedef struct Inventory {
    StudyFile file; /* open, if there is one */
    Table results;
    int published;     /* rows before this one are in the file; the rest are pieces */
    int last_run;      /* 0 if none */
    int expected_rows; /* once the unfinished run, if there is one, is done */
    int *by_id;
} Inventory;

/* A damaged piece is passed over. The holder of the lock gives `notify`: then it is reported and removed, to
 * be redone. Close the inventory whatever this returns. */
uf_status inventory_read(Inventory *inventory, const Store *store, Notify *notify, uf_error *error);
void inventory_close(Inventory *inventory);

/* Whether the trial needs no more work: it is done or has diverged. One that failed is tried again. */
bool inventory_is_finished(const Inventory *inventory, const char *id);

/* The row of a trial, or -1. */
int inventory_find(const Inventory *inventory, const char *id);

/* Reads a piece. If it is damaged this returns UF_BAD_INPUT, having dealt with it as inventory_read does. */
uf_status inventory_read_piece(const Path *path, Record *records, int count, Notify *notify, uf_error *error);

#endif

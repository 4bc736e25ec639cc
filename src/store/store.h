/* A study on disk: the published file, which is only ever replaced whole, and beside it a folder of pieces
 * that are not in the file yet. The folder goes when the study is finished. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/error.h"
#include "base/record.h"

#include <limits.h>

typedef struct Path {
    char text[PATH_MAX];
} Path;

typedef struct Store {
    Path file, folder; /* the folder's ends in a slash, so that a file of its name is not taken for it */
} Store;

typedef enum PieceKind {
    PIECE_TRIAL,      /* its row of results, then its group in the file, with the weights apart */
    PIECE_PROBLEM,    /* its group */
    PIECE_RUN,        /* its group */
    PIECE_CHECKPOINT, /* how far the trial is, then the trainer's state */
} PieceKind;

enum { TRIAL_ROW, TRIAL_GROUP, TRIAL_WEIGHTS, TRIAL_RECORDS };

/* Touches nothing on disk. */
uf_status store_locate(Store *store, const char *path, uf_error *error);

Path store_path(const Store *store, const char *name);
Path store_piece(const Store *store, PieceKind kind, const char *id);

/* The id in the name of a piece of this kind, or NULL for any other name. */
const char *store_piece_id(PieceKind kind, const char *name);

bool path_exists(const Path *path);

/* Visits each of the study's files in the folder, by the name that store_path takes, until a visit fails. */
typedef uf_status Visitor(const Store *store, const char *name, void *context);
uf_status store_visit(const Store *store, Visitor *visit, void *context, uf_error *error);

/* Tells the user of something that does not stop the work. */
typedef void Notify(const char *message);

#endif

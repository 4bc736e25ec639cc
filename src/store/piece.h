/* A piece is a file of records, each with a checksum. It appears whole or not at all. */
#ifndef STORE_PIECE_H
#define STORE_PIECE_H

#include "base/error.h"
#include "base/record.h"

/* A killed process loses no piece either way. `durable` also waits for the disk, against a power cut. */
uf_status piece_write(const char *path, const Record *records, int count, bool durable, uf_error *error);

/* Adds the piece's first `count` records to those given. UF_BAD_INPUT means that it is damaged. */
uf_status piece_read(const char *path, Record *records, int count, uf_error *error);

#endif

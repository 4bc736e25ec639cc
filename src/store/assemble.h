/* Turns a study's pieces into its published file, holding one piece in memory at a time. */
#ifndef STORE_ASSEMBLE_H
#define STORE_ASSEMBLE_H

#include "store/lock.h"

/* Publishes the file with every sound piece, then removes those pieces. Damaged
 * ones are reported and removed. Gives up with UF_STOPPED, having changed nothing, if `should_stop` says so.
 */
uf_status store_assemble(const Lock *lock, Notify *notify, bool (*should_stop)(void), uf_error *error);

/* Removes the checkpoints that are left when a job is complete: those of trials that it no longer has. */
void store_drop_checkpoints(const Lock *lock, Notify *notify);

#endif

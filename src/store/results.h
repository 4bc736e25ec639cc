/* What the rows of a results table mean. */
#ifndef STORE_RESULTS_H
#define STORE_RESULTS_H

#include "base/error.h"
#include "classify/scores.h"
#include "settings/settings.h"
#include "store/table.h"

bool results_classify(const Table *table, int row);

/* The trial's error on validation data, or its cross-validated loss, by which trials are chosen: lower is
 * better. Infinite for one that can never be chosen: it diverged or failed, or it is told the truth. */
double results_score(const Table *table, int row);

/* A classification trial, without its arrays. */
Candidate results_candidate(const Table *table, int row);

/* Sets best[row] to whether the trial is the best of its problem. False without memory. */
bool results_mark_best(const Table *table, bool *best);

/* The row numbers, in the order of a text column and then of their own; NULL without memory. */
int *results_sorted_by(const Table *table, const char *name, Arena *arena);

/* A trial's settings; their texts belong to the table. */
uf_status results_settings(const Table *table, int row, Settings *settings, uf_error *error);

#endif

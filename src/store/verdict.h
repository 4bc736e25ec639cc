/* Which trial a classification problem chooses, and how well fitting and choosing together predict. Both
 * depend on all of its trials, so they are settled when the file is assembled. */
#ifndef STORE_VERDICT_H
#define STORE_VERDICT_H

#include "store/study_file.h"

/* Sets `chosen`, `accuracy`, `auc` and `loss` on each such problem that has a row from `first_new` on. The
 * file must have the groups of the table's trials. */
uf_status verdicts_write(const StudyFile *file, const Table *table, int first_new, uf_error *error);

#endif

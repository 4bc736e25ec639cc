/* What `show` says below the ranking of a classification problem. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "store/inventory.h"

/* For the problem of this row and its repeats: the scores of the whole procedure, and of a user's data the
 * chosen features. `best` marks each problem's best row. */
uf_status selection_show(const Inventory *inventory, const bool *best, int row, uf_error *error);

#endif

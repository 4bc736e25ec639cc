#ifndef CLI_RANKING_H
#define CLI_RANKING_H

#include "store/store.h"

/* Prints the best trials of each problem, or as CSV every trial. */
uf_status ranking_show(const Store *store, bool as_csv, uf_error *error);

#endif

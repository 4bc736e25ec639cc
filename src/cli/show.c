#include "cli/cli.h"
#include "cli/ranking.h"

enum { CSV };

static const Option options[] = {[CSV] = {"csv", 0, NULL, "print every trial, one a row"}, {0}};

static uf_status show(const Arguments *arguments, uf_error *error) {
    Store store;
    uf_status status = store_locate(&store, arguments->operands[0], error);
    return status ? status : ranking_show(&store, arguments->options[CSV] != NULL, error);
}

const Command show_command = {"show", "STUDY.h5", "Print the ranking of a finished or running study.",
                              options, .run = show};

/* The commands. Each is one file and one row in main.c. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/error.h"
#include "group/group.h"

enum { MAX_OPERANDS = 2, MAX_OPTIONS = 12 };

typedef struct Option {
    const char *name;  /* NULL ends a table */
    char letter;       /* or 0 */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;
} Option;

typedef struct Arguments {
    char *const *command; /* the whole line */
    const char *operands[MAX_OPERANDS];
    const char
        *options[MAX_OPTIONS]; /* by position in the command's table; "" for a switch, NULL if absent */
    char **overrides;          /* every --set */
    int override_count;
    Group world; /* SOLO unless the command is parallel or a launcher started several ranks */
} Arguments;

typedef struct Command {
    const char *name, *operands, *summary;
    const Option *options;
    bool needs_mpi;   /* even when it is started alone */
    bool is_parallel; /* runs on every rank; otherwise rank 0 runs it alone */
    uf_status (*run)(const Arguments *arguments, uf_error *error);
} Command;

extern const Command run_command, plan_command, show_command, apply_command, collect_command, select_command,
    theory_command, keys_command;

#define SET_OPTION \
    { "set", 0, "KEY=VALUE", "override a key of the job; a list in brackets makes an axis" }

#endif

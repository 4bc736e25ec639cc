/* Finds the command, reads its options, and sees that every message appears once whatever the rank count. */
#include "base/blas.h"
#include "base/common.h"
#include "base/text.h"
#include "cli/cli.h"
#include "study/progress.h"
#include "study/provenance.h"
#include "study/stop.h"

#include <errno.h>
#include <getopt.h>
#include <hdf5.h>
#include <stdlib.h>

static const Command *const commands[] = {&run_command,     &plan_command,   &show_command,   &apply_command,
                                          &collect_command, &select_command, &theory_command, &keys_command};

static void print_overview(void) {
    puts("unfold runs hyperparameter studies of unrolled networks and greedy solvers for sparse recovery.\n\n"
         "Usage: [mpirun -n N] unfold COMMAND ...\n");
    for (int i = 0; i < COUNT(commands); i++)
        printf("  %-8s %-15s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    puts("\n  unfold COMMAND --help    its options\n  unfold --version\n\n"
         "Exit status: 0 done, 1 failed, 2 bad usage or input, 75 stopped early and can be continued.");
}

static void print_help(const Command *command) {
    printf("Usage: unfold %s %s%s\n\n%s\n%s", command->name, command->operands,
           command->options ? " [OPTION]..." : "", command->summary, command->options ? "\n" : "");
    for (const Option *option = command->options; option && option->name; option++) {
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", MAX(30 - width, 1), "", option->help);
    }
}

static int operand_count(const Command *command) {
    return (*command->operands != '\0') + (strchr(command->operands, ' ') != NULL);
}

/* argv starts at the command's name. */
static uf_status parse_arguments(const Command *command, int argc, char **argv, Arguments *arguments,
                                 bool *wants_help, uf_error *error) {
    enum { FIRST_CODE = 256 };
    struct option long_options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 4] = "-:h", *end = strchr(letters, '\0');
    int options = 0, operands = 0;
    for (const Option *option = command->options; option && option->name; option++, options++) {
        long_options[options + 1] = (struct option){option->name, option->value != NULL, NULL,
                                                    option->letter ? option->letter : FIRST_CODE + options};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, option->value ? ":" : "");
    }
    for (int code = 0;
         (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1 || optind < argc;) {
        const char *word = code == -1 ? argv[optind++] : optarg;
        if (code == '?' || code == ':')
            return BAD_INPUT(error, "%s %s; see unfold %s --help", argv[optind - 1],
                             code == ':' ? "needs a value" : "is not an option", command->name);
        if (abs(code) == 1 && operands == operand_count(command))
            return BAD_INPUT(error, "unexpected argument '%s'; see unfold %s --help", word, command->name);
        if (abs(code) == 1)
            arguments->operands[operands++] = word;
        *wants_help |= code == 'h';
        for (int i = 0; i < options; i++)
            if (long_options[i + 1].val == code && strcmp(command->options[i].name, "set") == 0)
                arguments->overrides[arguments->override_count++] = optarg;
            else if (long_options[i + 1].val == code)
                arguments->options[i] = optarg ? optarg : "";
    }
    if (!*wants_help && operands < operand_count(command))
        return BAD_INPUT(error, "usage: unfold %s %s; see unfold %s --help", command->name, command->operands,
                         command->name);
    return UF_OK;
}

static const Command *find_command(const char *name, uf_error *error) {
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        suggestion_offer(&suggestion, commands[i]->name);
    }
    if (suggestion.best)
        error_format(error, "unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        error_format(error,
                     *name ? "unknown command '%s'; see unfold --help"
                           : "%sa command is needed; see unfold --help",
                     name);
    return NULL;
}

static bool was_launched(void) {
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK");
}

static Group start_mpi(void) {
    if (!was_launched()) { /* a lone rank needs no daemon and no network, which take 0.3 s to start */
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        setenv("OMPI_MCA_pml", "ob1", 0);
        setenv("OMPI_MCA_btl", "self", 0);
        setenv("HWLOC_COMPONENTS", "-gl,-opencl,-pci,-linuxio", 0);
    }
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return group_of(MPI_COMM_WORLD);
}

/* What rank 0 does when there is no command to run. Returns false if the name is not such a request. */
static bool answer_request(const char *name, bool speaks) {
    bool is_version = strcmp(name, "--version") == 0;
    if (!is_version && !word_listed("--help -h help", *name ? name : "?"))
        return false;
    if (speaks && is_version)
        printf("unfold %s (%s)\n", unfold_version, unfold_commit);
    else if (speaks)
        print_overview();
    return true;
}

int main(int argc, char **argv) {
    uf_error error = {""};
    const char *name = argc > 1 ? argv[1] : "";
    const Command *command = find_command(name, &error);
    Arguments arguments = {.command = argv, .overrides = calloc(argc, sizeof(char *)), .world = SOLO};
    bool wants_help = false;
    uf_status status = !arguments.overrides ? OUT_OF_MEMORY(&error)
                       : command
                           ? parse_arguments(command, argc - 1, argv + 1, &arguments, &wants_help, &error)
                           : UF_BAD_INPUT;
    bool runs = !status && !wants_help, uses_mpi = was_launched() || (runs && command->needs_mpi);
    if (runs && command->needs_mpi)
        stop_on_signals();
    if (uses_mpi)
        arguments.world = start_mpi();
    H5dont_atexit(); /* after a full disk HDF5 1.10 crashes while it tidies up */
    blas_use_one_thread();

    bool speaks = arguments.world.rank == 0;
    if (runs && (speaks || command->is_parallel))
        status = command->run(&arguments, &error);
    else if (!command && answer_request(name, speaks))
        status = UF_OK;
    else if (!status && speaks)
        print_help(command);
    if (fflush(stdout) != 0 && !status)
        status = FAILED(&error, "cannot write the output: %s", strerror(errno));
    if (status && speaks)
        tell_user(error.message);
    free(arguments.overrides);
    if (uses_mpi)
        MPI_Finalize();
    return status;
}

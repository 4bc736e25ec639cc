/* Writes a classification job from its options, and runs it. */
#include "base/text.h"
#include "cli/run.h"
#include "io/arrays/array.h"
#include "store/inventory.h"
#include "study/stop.h"

#include <stdlib.h>
#include <unistd.h>

static const char JOB_NAME[] = "select";

/* Those before OUTPUT are keys of the job, and from SPARSITY on they take lists. */
enum { LABELS, FOLDS, SAMPLES_IN, SPARSITY, RIDGE, OUTPUT, TIME_LIMIT };

static const Option options[] = {
    [LABELS] = {"labels", 0, "FILE", "a file, or a column or variable of DATA (default: looked for in DATA)"},
    [FOLDS] = {"folds", 0, "5", "the folds of the cross-validation"},
    [SAMPLES_IN] = {"samples-in", 0, "rows", "or columns: where the samples are if the labels fit both"},
    [SPARSITY] = {"sparsity", 0, "5,10,20", "the numbers of features to try (default: 1,2,5,10,20,50)"},
    [RIDGE] = {"ridge", 0, "0.01,0.1", "the l2 penalties to try (default: 0.001,0.01,0.1)"},
    [OUTPUT] = {"output", 'o', "STUDY.h5", "the study to start or extend (default: the data's name)"},
    [TIME_LIMIT] = TIME_LIMIT_OPTION,
    SET_OPTION,
    {0},
};

/* Quoted, so that nothing in a value is read as YAML. */
static void print_entry(FILE *stream, const char *key, const char *value, bool is_list) {
    bool reads_as_unset = !is_list && (names_match(value, "null") || strcmp(value, "~") == 0);
    fprintf(stream, "%s: %s'%s", key, is_list ? "[" : "", reads_as_unset ? "./" : "");
    for (; *value; value++)
        if (*value == '\'' || (is_list && *value == ','))
            fputs(*value == ',' ? "', '" : "''", stream);
        else if (!is_list || *value != ' ')
            fputc(*value, stream);
    fputs(is_list ? "']\n" : "'\n", stream);
}

/* The user never saw the job, so a message needs no line of it. */
static void drop_place(uf_error *error) {
    int length = 0;
    if (strncmp(error->message, JOB_NAME, strlen(JOB_NAME)) == 0)
        sscanf(error->message, "%*[a-z]:%*[0-9]: %n", &length);
    if (length && strncmp(error->message + length, "data: ", strlen("data: ")) == 0)
        length += strlen("data: ");
    error_format(error, "%s", error->message + length);
}

static uf_status make_job(const Arguments *arguments, Job *job, uf_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return OUT_OF_MEMORY(error);
    print_entry(stream, "data", arguments->operands[0], false);
    for (int i = 0; i < OUTPUT; i++)
        if (arguments->options[i])
            print_entry(stream, options[i].name, arguments->options[i], i >= SPARSITY);
    uf_status status = fclose(stream) == 0 ? job_parse(job, JOB_NAME, text, arguments->overrides,
                                                       arguments->override_count, error)
                                           : OUT_OF_MEMORY(error);
    if (status)
        drop_place(error);
    free(text);
    return status;
}

static Path output_of(const Arguments *arguments) {
    Path data, study;
    snprintf(data.text, sizeof data.text, "%s", arguments->operands[0]);
    array_split_source(data.text);
    study = study_named_after(data.text, "");
    return array_source_is(data.text, study.text) ? study_named_after(data.text, "-select") : study;
}

static void mention_earlier_trials(const char *output, const Job *job) {
    Store store;
    Inventory inventory;
    if (store_locate(&store, output, NULL))
        return;
    int earlier = inventory_read(&inventory, &store, NULL, NULL) ? 0 : inventory.results.rows - job->count;
    if (earlier > 0)
        fprintf(stderr, "unfold: %s also holds %d earlier trial%s, which count above; -o names a new study\n",
                output, earlier, plural(earlier));
    inventory_close(&inventory);
}

static uf_status select_features(const Arguments *arguments, uf_error *error) {
    Job job = {0};
    Path fallback = output_of(arguments);
    const char *output = arguments->options[OUTPUT] ? arguments->options[OUTPUT] : fallback.text;
    bool leads = arguments->world.rank == 0, existed = access(output, F_OK) == 0;
    stop_on_signals();
    uf_status status = leads ? make_job(arguments, &job, error) : UF_OK;
    status = run_job(arguments, &job, status, output, arguments->options[TIME_LIMIT], error);
    if (!status && leads && existed && fflush(stdout) == 0)
        mention_earlier_trials(output, &job);
    job_free(&job);
    return status;
}

/* A classifier needs no ScaLAPACK, so a lone process saves the time to start MPI. */
const Command select_command = {"select",
                                "DATA",
                                "Choose the few features that tell two classes apart.",
                                options,
                                .is_parallel = true,
                                .run = select_features};

/* Opens the files and chooses the trial; estimate.c or predict.c runs it. */
#include "base/common.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/estimate.h"
#include "cli/predict.h"
#include "store/results.h"

#include <sys/stat.h>

enum { OUTPUT, TRIAL, TRUTH, SAMPLES_IN };

static const Option options[] = {
    [OUTPUT] = {"output", 'o', "FILE",
                "where the estimates or classes go: .npy, .h5, .mat, .csv, .tsv or .txt"},
    [TRIAL] = {"trial", 0, "ID", "an id or the start of one (default: the best on validation)"},
    [TRUTH] = {"truth", 0, "FILE", "the true signals or labels: prints the NMSE or the errors"},
    [SAMPLES_IN] = {"samples-in", 0, "rows", "or columns: where the samples are in a square file"},
    {0},
};

static bool is_study(const char *path) {
    struct stat found;
    StudyFile file;
    return stat(path, &found) == 0 && S_ISREG(found.st_mode) &&
           study_file_close(&file, study_file_open(&file, path, NULL), NULL) == UF_OK;
}

static uf_status check_options(const Arguments *arguments, ApplyFiles *files, uf_error *error) {
    const char *output = files->output, *samples_in = arguments->options[SAMPLES_IN];
    if (samples_in && !names_match(samples_in, "rows") && !names_match(samples_in, "columns"))
        return BAD_INPUT(error, "--samples-in must be rows or columns, not '%.40s'", samples_in);
    if (samples_in)
        files->samples_in = names_match(samples_in, "rows") ? AXIS_ROWS : AXIS_COLUMNS;
    if (output && (array_source_is(arguments->operands[1], output) ||
                   array_source_is(arguments->options[TRUTH], output)))
        return BAD_INPUT(error, "%s is an input, so the estimates cannot go there", output);
    return output && is_study(output)
               ? BAD_INPUT(error, "%s is a study, so the estimates cannot go there", output)
               : UF_OK;
}

static uf_status open_inputs(const Arguments *arguments, ApplyFiles *files, uf_error *error) {
    const char *truth = arguments->options[TRUTH];
    const ArrayRequest request = {.kind = ARRAY_MATRIX};
    if (!files->output && !truth)
        return BAD_INPUT(error, "say where the estimates go with -o FILE, or score them with --truth FILE");
    uf_status status = array_open(&files->input, arguments->operands[1], request, error);
    return status || !truth ? status : array_open(&files->truth, truth, request, error);
}

/* On rank 0: does all the work for a classifier, and otherwise opens the files. */
static uf_status begin(const Arguments *arguments, ApplyFiles *files, bool *classifies, uf_error *error) {
    uf_status status = check_options(arguments, files, error);
    if (status)
        return status;
    Choice choice;
    status = choice_open(&choice, arguments->operands[0], (ChoiceRequest){.trial = arguments->options[TRIAL]},
                         error);
    *classifies = choice.results.rows > 0 && results_classify(&choice.results, choice.row);
    PredictFiles names = {arguments->operands[1], arguments->options[TRUTH], files->output,
                          files->samples_in};
    if (*classifies && !status)
        status = predict_classes(&choice, &names, error);
    choice_close(&choice);
    return *classifies ? status : open_inputs(arguments, files, error);
}

static uf_status choose_and_run(const Arguments *arguments, ApplyFiles *files, uf_error *error) {
    size_t shape[] = {files->input.rows, files->input.columns};
    group_broadcast(arguments->world, shape, sizeof shape);
    ChoiceRequest request = {arguments->options[TRIAL], arguments->operands[1], shape[0], shape[1]};
    Choice choice;
    uf_status status =
        group_agree(arguments->world, choice_open(&choice, arguments->operands[0], request, error), error);
    if (!status)
        status = estimate_signals(&choice, files, arguments->world, error);
    choice_close(&choice);
    return status;
}

static uf_status apply(const Arguments *arguments, uf_error *error) {
    ApplyFiles files = {.output = arguments->options[OUTPUT], .samples_in = AXIS_UNDECIDED};
    bool classifies = false;
    uf_status status = arguments->world.rank == 0 ? begin(arguments, &files, &classifies, error) : UF_OK;
    status = group_max_patiently(arguments->world, status || classifies)
                 ? group_agree(arguments->world, status, error)
                 : choose_and_run(arguments, &files, error);
    array_close(&files.input);
    array_close(&files.truth);
    return status;
}

const Command apply_command = {
    "apply", "STUDY.h5 INPUT",    "Run a trial of a study on new measurements or samples.",
    options, .is_parallel = true, .run = apply};

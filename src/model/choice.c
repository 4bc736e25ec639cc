#include "model/choice.h"

#include "base/common.h"
#include "methods/registry.h"
#include "settings/keys.h"
#include "store/results.h"

#include <string.h>

enum { LISTED = 10 };

typedef struct Candidates {
    int rows[LISTED]; /* the first few */
    int count;
} Candidates;

static void candidates_add(Candidates *candidates, int row) {
    if (candidates->count < LISTED)
        candidates->rows[candidates->count] = row;
    candidates->count++;
}

static const char *cell_text(const Table *table, const char *column, int row, Word *storage) {
    double number = table_number(table, column, row);
    *storage = format_real(number);
    return isnan(number) ? table_text(table, column, row) : storage->text;
}

static bool varies(const Table *table, const char *column, const Candidates *candidates) {
    Word first, other;
    for (int i = 1; i < MIN(candidates->count, LISTED); i++)
        if (strcmp(cell_text(table, column, candidates->rows[0], &first),
                   cell_text(table, column, candidates->rows[i], &other)) != 0)
            return true;
    return false;
}

/* Adds to the message a line for each candidate, with what sets its problem apart. */
static uf_status refuse_with_list(const Table *table, const Candidates *candidates, uf_error *error) {
    for (int i = 0; error && i < MIN(candidates->count, LISTED); i++) {
        int row = candidates->rows[i];
        error_format(error, "%s\n  %s  %s", error->message, table_text(table, "id", row),
                     table_text(table, "method", row));
        for (const Key *key = keys; key < keys + key_count; key++) {
            Word word;
            const char *text = cell_text(table, key->name, row, &word);
            if (key->scope == SCOPE_PROBLEM && *text && varies(table, key->name, candidates))
                error_format(error, "%s %s=%.40s", error->message, key->name, text);
        }
    }
    if (error && candidates->count > LISTED)
        error_format(error, "%s\n  and %d more; `unfold show` lists them", error->message,
                     candidates->count - LISTED);
    return UF_BAD_INPUT;
}

static uf_status check_usable(const Choice *choice, uf_error *error) {
    const char *id = choice_text(choice, "id"), *status = choice_text(choice, "status");
    const Method *method = method_find(choice_text(choice, "method"));
    if (strcmp(status, "done") != 0)
        return BAD_INPUT(error, "%s: trial %s %s, so it has no model", choice->file.name, id, status);
    if (method && method->sees_truth)
        return BAD_INPUT(error, "%s: trial %s is the %s, which needs the true signals, so it has no model",
                         choice->file.name, id, method->name);
    return UF_OK;
}

static uf_status choose_by_id(Choice *choice, const char *prefix, uf_error *error) {
    Candidates matches = {0};
    for (int row = 0; row < choice->results.rows; row++)
        if (strncasecmp(table_text(&choice->results, "id", row), prefix, strlen(prefix)) == 0)
            candidates_add(&matches, row);
    if (matches.count == 0)
        return BAD_INPUT(error, "%s has no trial '%.40s'; `unfold show --csv` lists them", choice->file.name,
                         prefix);
    choice->row = matches.rows[0];
    if (matches.count == 1)
        return check_usable(choice, error);
    error_format(error, "%s has %d trials whose ids start with '%s':", choice->file.name, matches.count,
                 prefix);
    return refuse_with_list(&choice->results, &matches, error);
}

static double sample_length(const Table *table, int row) {
    return table_number(table, "m", row);
}

static uf_status choose_best(Choice *choice, ChoiceRequest request, const bool *best, uf_error *error) {
    const Table *table = &choice->results;
    Candidates winners = {0}, fitting = {0};
    for (int row = 0; row < table->rows; row++) {
        double length = sample_length(table, row);
        if (best[row])
            candidates_add(&winners, row);
        if (best[row] &&
            (!request.input || length == (double)request.rows || length == (double)request.columns))
            candidates_add(&fitting, row);
    }
    if (winners.count == 0)
        return BAD_INPUT(error, "%s has no model: every trial failed, diverged or is the oracle",
                         choice->file.name);
    const Candidates *left = fitting.count ? &fitting : &winners;
    choice->row = left->rows[0];
    if (left->count == 1) /* if it does not fit, reading the input says why */
        return UF_OK;
    if (fitting.count)
        error_format(error, "%s has %d problems%s; name a trial. The best of each:", choice->file.name,
                     fitting.count, request.input ? " that fit the input" : "");
    else
        error_format(error,
                     "%s is %zu x %zu, which fits no problem of %s: a sample must have m values, and m is %s "
                     "in the first of these:",
                     request.input, request.rows, request.columns, choice->file.name,
                     format_real(sample_length(table, choice->row)).text);
    return refuse_with_list(table, left, error);
}

uf_status choice_open(Choice *choice, const char *study, ChoiceRequest request, uf_error *error) {
    *choice = (Choice){0};
    uf_status status = study_file_open(&choice->file, study, error);
    if (status || (status = study_file_read_results(&choice->file, &choice->results, error)))
        return status;
    if (request.trial)
        return choose_by_id(choice, request.trial, error);
    bool *best = ARENA_NEW(&choice->results.arena, bool, choice->results.rows);
    if (!best || !results_mark_best(&choice->results, best))
        return OUT_OF_MEMORY(error);
    return choose_best(choice, request, best, error);
}

void choice_close(Choice *choice) {
    study_file_close(&choice->file, UF_OK, NULL);
    table_free(&choice->results);
}

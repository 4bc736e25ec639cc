#include "store/verdict.h"

#include "base/common.h"
#include "classify/folds.h"
#include "store/results.h"

#include <string.h>

/* The trials of one problem that can be chosen. */
typedef struct Contest {
    const StudyFile *file;
    const Table *table;
    const int *rows;
    int count;
    size_t samples, folds;
    Record record; /* holds what is read */
} Contest;

static uf_status read_truth(Contest *contest, const char *problem, Truth *truth, uf_error *error) {
    Record *record = &contest->record;
    uf_status status =
        study_file_read(contest->file, "problems", problem, FIELDS("labels", "fold"), record, error);
    if (status)
        return status;
    const int64_t *labels = record_data(record, "labels", FIELD_INT64, VECTOR(contest->samples));
    const int64_t *stored_fold = record_data(record, "fold", FIELD_INT64, VECTOR(contest->samples));
    if (!labels || !stored_fold)
        return study_file_damaged(contest->file, "problems", error);
    bool *positive = ARENA_NEW(&record->arena, bool, contest->samples);
    int *fold = ARENA_NEW(&record->arena, int, contest->samples);
    if (!positive || !fold)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < contest->samples; i++) {
        if ((size_t)stored_fold[i] >= MIN(contest->folds, MAX_FOLDS))
            return study_file_damaged(contest->file, "problems", error);
        positive[i] = labels[i];
        fold[i] = (int)stored_fold[i];
    }
    *truth = (Truth){(int)contest->samples, positive, fold};
    return UF_OK;
}

static uf_status read_candidate(Contest *contest, int row, Candidate *candidate, uf_error *error) {
    Record *record = &contest->record;
    record->first = record->last = NULL; /* the last trial's arrays stay in the arena */
    uf_status status = study_file_read(contest->file, "trials", table_text(contest->table, "id", row),
                                       FIELDS("margins", "inner_loss"), record, error);
    *candidate = results_candidate(contest->table, row);
    candidate->margins = record_data(record, "margins", FIELD_FLOAT64, VECTOR(contest->samples));
    candidate->inner_loss = record_data(record, "inner_loss", FIELD_FLOAT64, VECTOR(contest->folds));
    return status || (candidate->margins && candidate->inner_loss)
               ? status
               : study_file_damaged(contest->file, "trials", error);
}

static uf_status decide(Contest *contest, const char *problem, uf_error *error) {
    Candidate *candidates = ARENA_NEW(&contest->record.arena, Candidate, contest->count);
    Truth truth = {0};
    ClassScores scores;
    uf_status status = candidates ? read_truth(contest, problem, &truth, error) : OUT_OF_MEMORY(error);
    for (int i = 0; i < contest->count && !status; i++)
        status = read_candidate(contest, contest->rows[i], &candidates[i], error);
    if (status || (status = candidates_assess(candidates, contest->count, &truth, &scores, error)))
        return status;
    Record verdict = {0};
    int chosen = contest->rows[candidates_choose(candidates, contest->count)];
    record_text(&verdict, "@chosen", table_text(contest->table, "id", chosen));
    record_real(&verdict, "@accuracy", scores.accuracy);
    record_real(&verdict, "@auc", scores.auc);
    record_real(&verdict, "@loss", scores.loss);
    status = study_file_annotate(contest->file, "problems", problem, &verdict, error);
    record_free(&verdict);
    return status;
}

uf_status verdicts_write(const StudyFile *file, const Table *table, int first_new, uf_error *error) {
    Arena arena = {0};
    int *rows = results_sorted_by(table, "problem", &arena);
    uf_status status = rows ? UF_OK : OUT_OF_MEMORY(error);
    for (int first = 0, end = 0; !status && first < table->rows; first = end) {
        const char *problem = table_text(table, "problem", rows[first]);
        Contest contest = {file, table, .rows = rows + first};
        bool has_news = false;
        for (; end < table->rows && strcmp(table_text(table, "problem", rows[end]), problem) == 0; end++)
            if (results_classify(table, rows[end]) && results_score(table, rows[end]) < INFINITY) {
                has_news |= rows[end] >= first_new;
                rows[first + contest.count++] = rows[end];
            }
        if (!has_news)
            continue;
        contest.samples = (size_t)table_number(table, "samples", rows[first]);
        contest.folds = (size_t)table_number(table, "folds", rows[first]);
        status = decide(&contest, problem, error);
        record_free(&contest.record);
    }
    arena_free(&arena);
    return status;
}

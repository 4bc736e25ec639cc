#include "store/results.h"

#include "base/common.h"
#include "methods/registry.h"
#include "settings/keys.h"

#include <stdlib.h>
#include <string.h>

bool results_classify(const Table *table, int row) {
    return table_number(table, "folds", row) > 0;
}

double results_score(const Table *table, int row) {
    const Method *method = method_find(table_text(table, "method", row));
    double score = table_number(table, results_classify(table, row) ? "cv_loss" : "val_nmse_db", row);
    bool eligible = strcmp(table_text(table, "status", row), "done") == 0 && !(method && method->sees_truth);
    return eligible && !isnan(score) ? score : INFINITY;
}

Candidate results_candidate(const Table *table, int row) {
    return (Candidate){(int)table_number(table, "sparsity", row), table_number(table, "ridge", row),
                       .cv_loss = results_score(table, row)};
}

static bool beats(const Table *table, int row, int rival) {
    if (!results_classify(table, row))
        return results_score(table, row) < results_score(table, rival);
    return candidates_choose((Candidate[]){results_candidate(table, rival), results_candidate(table, row)},
                             2);
}

static int by_text(const void *a, const void *b, void *column) {
    const Cell *cells = ((const Column *)column)->cells;
    int left = *(const int *)a, right = *(const int *)b, order = strcmp(cells[left].text, cells[right].text);
    return order ? order : left - right;
}

int *results_sorted_by(const Table *table, const char *name, Arena *arena) {
    const Column *column = table_find(table, name);
    int *rows = ARENA_NEW(arena, int, table->rows);
    for (int row = 0; rows && row < table->rows; row++)
        rows[row] = row;
    if (rows && column && column->type == COLUMN_TEXT)
        qsort_r(rows, table->rows, sizeof *rows, by_text, (void *)column);
    return rows;
}

bool results_mark_best(const Table *table, bool *best) {
    Arena arena = {0};
    const int *rows = results_sorted_by(table, "problem", &arena);
    for (int first = 0, end = 0; rows && first < table->rows; first = end) {
        const char *problem = table_text(table, "problem", rows[first]);
        int winner = rows[first];
        for (; end < table->rows && strcmp(table_text(table, "problem", rows[end]), problem) == 0; end++) {
            best[rows[end]] = false;
            winner = beats(table, rows[end], winner) ? rows[end] : winner;
        }
        best[winner] = results_score(table, winner) < INFINITY;
    }
    arena_free(&arena);
    return rows != NULL;
}

uf_status results_settings(const Table *table, int row, Settings *settings, uf_error *error) {
    uf_status status = UF_OK;
    *settings = settings_unset();
    for (const Key *key = keys; key < keys + key_count && !status; key++) {
        const char *text = table_text(table, key->name, row);
        double number = table_number(table, key->name, row);
        if (*text || !isnan(number))
            status = settings_assign(settings, key->name, *text ? text : format_real(number).text, error);
    }
    return status;
}

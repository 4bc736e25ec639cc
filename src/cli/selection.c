#include "cli/selection.h"

#include "base/common.h"
#include "classify/scores.h"
#include "model/rule.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_NAME = 40 }; /* a longer one is printed whole, and shifts its line */

static int by_weight(const void *a, const void *b, void *weights) {
    int left = *(const int *)a, right = *(const int *)b;
    double gap = fabs(((double *)weights)[right]) - fabs(((double *)weights)[left]);
    return gap != 0 ? (gap > 0) - (gap < 0) : left - right;
}

static uf_status print_features(Rule *rule, int folds, uf_error *error) {
    const uf_sparse *weights = &rule->model.weights;
    int *order = ARENA_NEW(&rule->trial.arena, int, weights->count), width = sizeof "(intercept)" - 1;
    if (!order)
        return OUT_OF_MEMORY(error);
    for (int k = 0; k < weights->count; k++) {
        order[k] = k;
        width = MAX(width, (int)strnlen(rule->feature_names[weights->index[k]], WIDEST_NAME));
    }
    qsort_r(order, weights->count, sizeof *order, by_weight, (void *)rule->standardised);
    printf("  %-*s  %13s  %12s  %s\n", width, "feature", "coefficient", "standardised", "chosen in folds");
    for (const int *k = order; k < order + weights->count; k++)
        printf("  %-*s  %13.6g  %12.3f  %.0f of %d\n", width, rule->feature_names[weights->index[*k]],
               weights->value[*k], rule->standardised[*k], rule->frequency[*k] * folds, folds);
    printf("  %-*s  %13.6g\n", width, "(intercept)", rule->model.intercept);
    return UF_OK;
}

static void print_classes(const Rule *rule, const Table *table, int row) {
    size_t samples = record_count(&rule->problem, "labels"), positives = 0;
    for (size_t i = 0; i < samples; i++)
        positives += field_number(record_find(&rule->problem, "labels"), i) > 0;
    const char *column = record_get_text(&rule->problem, "@label_column");
    printf("positive class: %s (%zu samples), against %s (%zu)%s%s\n", rule->classes[true], positives,
           rule->classes[false], samples - positives, *column ? ", from column " : "", column);
    printf("%s with sparsity=%g ridge=%g chose %d of %zu features:\n", table_text(table, "method", row),
           table_number(table, "sparsity", row), table_number(table, "ridge", row), rule->model.weights.count,
           rule->features);
}

static uf_status print_chosen(const Inventory *inventory, int row, uf_error *error) {
    const Table *table = &inventory->results;
    Rule rule;
    uf_status status = rule_read(&rule, &inventory->file, table_text(table, "problem", row),
                                 table_text(table, "id", row), error);
    if (!status) {
        printf("\nchosen for seed %.0f: trial %s\n", table_number(table, "seed", row),
               table_text(table, "id", row));
        print_classes(&rule, table, row);
        status = print_features(&rule, (int)table_number(table, "folds", row), error);
    }
    rule_free(&rule);
    return status;
}

static uf_status add_scores(const Inventory *inventory, int row, ClassScores *sum, uf_error *error) {
    Record verdict = {0};
    uf_status status =
        study_file_read(&inventory->file, "problems", table_text(&inventory->results, "problem", row),
                        FIELDS("@accuracy", "@auc"), &verdict, error);
    sum->accuracy += record_get_number(&verdict, "@accuracy");
    sum->auc += record_get_number(&verdict, "@auc");
    record_free(&verdict);
    return status;
}

static bool same_problem(const Table *table, int a, int b) {
    return strcmp(table_text(table, "problem_config", a), table_text(table, "problem_config", b)) == 0;
}

uf_status selection_show(const Inventory *inventory, const bool *best, int row, uf_error *error) {
    const Table *table = &inventory->results;
    for (int piece = inventory->published; piece < table->rows; piece++)
        if (same_problem(table, piece, row)) {
            puts("the choice is made when the run ends, or by `unfold collect`");
            return UF_OK;
        }
    ClassScores sum = {0};
    int seeds = 0;
    for (int other = 0; other < table->rows; other++) {
        if (!best[other] || !same_problem(table, other, row))
            continue;
        uf_status status = *table_text(table, "data", other) ? print_chosen(inventory, other, error) : UF_OK;
        if (status || (status = add_scores(inventory, other, &sum, error)))
            return status;
        seeds++;
    }
    if (seeds > 0)
        printf("on unseen samples, choosing included: accuracy %.3f, AUC %.3f\n", sum.accuracy / seeds,
               sum.auc / seeds);
    return UF_OK;
}

#include "cli/ranking.h"

#include "base/common.h"
#include "cli/contrast.h"
#include "cli/selection.h"
#include "io/csv.h"
#include "store/inventory.h"
#include "store/results.h"

#include <stdlib.h>
#include <string.h>

enum { TOP_ENTRIES = 10 }; /* of a problem; below them, only each method's best */

/* A trial with its repeats under other seeds. */
typedef struct Entry {
    int *rows, count;
    int best_row, problem_row; /* the second: the first row of its problem */
    int unfinished;            /* diverged or failed */
    double score;
} Entry;

typedef struct Statistic {
    double mean, deviation;
} Statistic;

static bool is_done(const Table *table, int row) {
    return strcmp(table_text(table, "status", row), "done") == 0;
}

/* Over the repeats that are done. */
static Statistic statistic(const Table *table, const Entry *entry, const char *column) {
    double count = entry->count - entry->unfinished, mean = 0, squares = 0;
    for (int i = 0; i < entry->count; i++)
        mean += is_done(table, entry->rows[i]) ? table_number(table, column, entry->rows[i]) / count : 0;
    for (int i = 0; i < entry->count; i++)
        squares +=
            is_done(table, entry->rows[i]) ? pow(table_number(table, column, entry->rows[i]) - mean, 2) : 0;
    return (Statistic){count ? mean : NAN, count > 1 ? sqrt(squares / (count - 1)) : NAN};
}

static int by_rank(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    if (left->problem_row != right->problem_row)
        return left->problem_row - right->problem_row;
    if (left->score != right->score)
        return left->score < right->score ? -1 : 1;
    return left->unfinished != right->unfinished ? left->unfinished - right->unfinished
                                                 : left->rows[0] - right->rows[0];
}

static bool same_text(const Table *table, const char *column, int a, int b) {
    return strcmp(table_text(table, column, a), table_text(table, column, b)) == 0;
}

/* Problems in the order of the table, and each one's entries by their mean validation score. */
static Entry *rank_entries(const Table *table, Arena *arena, int *count) {
    int *by_config = results_sorted_by(table, "config", arena),
        *by_problem = results_sorted_by(table, "problem_config", arena);
    int *problem_row = ARENA_NEW(arena, int, table->rows);
    Entry *entries = ARENA_NEW(arena, Entry, table->rows), *entry = NULL;
    if (arena->failed)
        return NULL;
    for (int i = 0, first = 0; i < table->rows; i++) {
        first = same_text(table, "problem_config", by_problem[first], by_problem[i]) ? first : i;
        problem_row[by_problem[i]] = by_problem[first];
    }
    for (int i = 0; i < table->rows; i++) {
        int row = by_config[i];
        if (!entry || !same_text(table, "config", entry->rows[0], row))
            *(entry = &entries[(*count)++]) =
                (Entry){by_config + i, .best_row = row, .problem_row = problem_row[row]};
        entry->count++;
        entry->unfinished += !is_done(table, row);
        entry->score += results_score(table, row);
        entry->best_row =
            results_score(table, row) < results_score(table, entry->best_row) ? row : entry->best_row;
    }
    for (int i = 0; i < *count; i++)
        entries[i].score /= entries[i].count;
    qsort(entries, *count, sizeof *entries, by_rank);
    return entries;
}

/* Without the seed, over which entries are pooled. */
static Settings settings_of(const Table *table, int row) {
    Settings settings;
    results_settings(table, row, &settings, NULL); /* a value that this version does not know stays unset */
    settings.seed = UNSET;
    return settings;
}

static void print_heading(const Table *table, int row, int seeds) {
    Settings settings = settings_of(table, row);
    Word word;
    fputs("problem:", stdout);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->scope == SCOPE_PROBLEM && key_is_set(key, &settings) && !strstr(key->name, "_samples"))
            printf(" %s=%s", key->name, key_text(key, &settings, &word));
    printf(", %d seed%s; %s\n%4s  %-11s ", seeds, plural(seeds),
           settings_classify(&settings) ? "cross-validated, ranked on loss"
                                        : "NMSE in dB, ranked on validation",
           "rank", "method");
    if (settings_classify(&settings))
        printf("%10s %8s %7s %8s%s", "accuracy", "AUC", "loss", "features",
               settings.data ? "" : "   error support");
    else
        printf("%10s %8s %-7s %7s", "validation", "test", seeds > 1 ? "+- sd" : "", "median");
    printf(" %8s  %-12s  %s\n", "seconds", "trial", "settings");
}

static void print_errors(const Table *table, const Entry *entry) {
    Statistic test = statistic(table, entry, "nmse_db");
    Word spread = {""};
    if (!isnan(test.deviation))
        snprintf(spread.text, sizeof spread.text, "+- %.2f", test.deviation);
    printf("%10.2f %8.2f %-7s %7.2f", statistic(table, entry, "val_nmse_db").mean, test.mean, spread.text,
           statistic(table, entry, "median_nmse_db").mean);
}

static void print_accuracies(const Table *table, const Entry *entry) {
    printf("%10.3f %8.3f %7.3f %8.3g", statistic(table, entry, "cv_accuracy").mean,
           statistic(table, entry, "cv_auc").mean, statistic(table, entry, "cv_loss").mean,
           statistic(table, entry, "selected").mean);
    if (!*table_text(table, "data", entry->best_row))
        printf(" %7.3f %7.2f", statistic(table, entry, "estimation_error").mean,
               statistic(table, entry, "support_recovery").mean);
}

static void print_entry(const Table *table, const Entry *entry, int rank, int seeds,
                        const Contrast *contrast) {
    int row = entry->best_row;
    Settings settings = settings_of(table, row);
    Word place = entry->score < INFINITY ? format_real(rank) : (Word){"-"};
    printf("%4s  %-11s ", place.text, table_text(table, "method", row));
    if (entry->unfinished == entry->count) {
        printf("%10s %33s", table_text(table, "status", row), "");
    } else {
        (settings_classify(&settings) ? print_accuracies : print_errors)(table, entry);
        printf(" %8.1f", statistic(table, entry, "seconds").mean);
    }
    printf("  %s  %s", table_text(table, "id", row), contrast_label(contrast, &settings).message);
    if (entry->count - entry->unfinished < seeds && entry->unfinished < entry->count)
        printf(" (%d of %d seeds%s)", entry->count - entry->unfinished, seeds,
               entry->unfinished ? "; the rest diverged or failed" : "");
    putchar('\n');
}

static void print_problem(const Table *table, const Entry *entries, int count) {
    Contrast contrast = {.first_scope = SCOPE_MODEL};
    uf_error methods_shown = {""};
    int seeds = 0, hidden = 0;
    for (int i = 0; i < count; i++) {
        Settings settings = settings_of(table, entries[i].best_row);
        contrast_add(&contrast, &settings);
        seeds = MAX(seeds, entries[i].count);
    }
    print_heading(table, entries->problem_row, seeds);
    for (int i = 0; i < count; i++) {
        const char *method = table_text(table, "method", entries[i].best_row);
        bool is_new = !word_listed(methods_shown.message, method);
        if (is_new)
            error_format(&methods_shown, "%s %s", methods_shown.message, method);
        if (is_new || i < TOP_ENTRIES)
            print_entry(table, &entries[i], i + 1, seeds, &contrast);
        else
            hidden++;
    }
    if (hidden)
        printf("      and %d more; `unfold show --csv` lists every trial\n", hidden);
}

static uf_status print_ranking(const Inventory *inventory, uf_error *error) {
    const Table *table = &inventory->results;
    Arena arena = {0};
    int count = 0, unfinished = 0;
    const Entry *entries = rank_entries(table, &arena, &count);
    bool *best = ARENA_NEW(&arena, bool, table->rows);
    uf_status status = entries && best && results_mark_best(table, best) ? UF_OK : OUT_OF_MEMORY(error);
    for (int first = 0, end = 0; !status && first < count; first = end) {
        for (; end < count && entries[end].problem_row == entries[first].problem_row; end++)
            unfinished += entries[end].unfinished;
        print_problem(table, entries + first, end - first);
        if (results_classify(table, entries[first].problem_row))
            status = selection_show(inventory, best, entries[first].problem_row, error);
        putchar('\n');
    }
    if (inventory->expected_rows > table->rows)
        printf("%d of %d trials finished so far", table->rows, inventory->expected_rows);
    else
        printf("%d trial%s", table->rows, plural(table->rows));
    printf(unfinished ? ", of which %d diverged or failed\n" : "\n", unfinished);
    arena_free(&arena);
    return status;
}

/* Row -1 is the header. A missing number is an empty cell. */
static void print_csv(const Table *table) {
    for (int row = -1; row < table->rows; row++) {
        for (const Column *column = table->first; column; column = column->next) {
            if (column->type == COLUMN_SERIES || !column_is_public(column))
                continue;
            if (column != table->first)
                putchar(',');
            if (row < 0 || column->type == COLUMN_TEXT)
                csv_write_text(stdout, row < 0 ? column->name : column->cells[row].text);
            else if (!isnan(column->cells[row].number))
                fputs(format_real(column->cells[row].number).text, stdout);
        }
        putchar('\n');
    }
}

uf_status ranking_show(const Store *store, bool as_csv, uf_error *error) {
    if (!path_exists(&store->file) && !path_exists(&store->folder))
        return BAD_INPUT(error, "there is no study at %s", store->file.text);
    Inventory inventory;
    uf_status status = inventory_read(&inventory, store, NULL, error);
    if (!status && as_csv)
        print_csv(&inventory.results);
    else if (!status)
        status = print_ranking(&inventory, error);
    inventory_close(&inventory);
    return status;
}

#include "store/table.h"

#include <criterion/criterion.h>
#include <math.h>

enum { ROWS = 500 };

/* Row i has a number, and by turns a text or a series of i % 7 values. */
static Table example(void) {
    static const double values[] = {0, 1, 2, 3, 4, 5};
    Table table = {0};
    for (int i = 0; i < ROWS; i++) {
        Record row = {0};
        record_integer(&row, "number", i);
        if (i % 2)
            record_text(&row, "text", i % 3 ? "a" : "b");
        else
            record_copy(&row, "series", FIELD_FLOAT64, VECTOR(i % 7), values);
        table_append(&table, &row);
        record_free(&row);
    }
    return table;
}

static void expect_row(const Table *table, int row, int i) {
    const Series *series = table_find(table, "series")->cells[row].series;
    cr_expect_eq(table_number(table, "number", row), i);
    cr_expect_str_eq(table_text(table, "text", row), i % 2 == 0 ? "" : i % 3 ? "a" : "b");
    cr_expect_eq(series ? series->length : 0, i % 2 ? 0 : i % 7);
    cr_expect(!series || series->values[series->length - 1] == series->length - 1);
}

Test(table, rows_bring_their_columns_and_lack_the_others) {
    Table table = example();
    cr_assert_eq(table.rows, ROWS);
    for (int row = 0; row < ROWS; row++)
        expect_row(&table, row, row);
    cr_expect_eq(table_layers(&table), 6);
    cr_expect(isnan(table_number(&table, "text", 1)) && isnan(table_number(&table, "absent", 1)));
    cr_expect_str_empty(table_text(&table, "number", 1));
    table_free(&table);
}

Test(table, selects_in_any_order_and_grows_again) {
    Table table = example();
    const int rows[] = {499, 4, 3, 4};
    table_select(&table, rows, 4);
    table_grow(&table, 1);
    cr_assert_eq(table.rows, 5);
    for (int row = 0; row < 4; row++)
        expect_row(&table, row, rows[row]);
    cr_expect(isnan(table_number(&table, "number", 4)));
    table_free(&table);
}

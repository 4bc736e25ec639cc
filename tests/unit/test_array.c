#include "io/arrays/array.h"
#include "io/csv.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Array open_text(const char *text) {
    char path[] = P_tmpdir "/unfold-test-XXXXXX";
    int descriptor = mkstemp(path);
    cr_assert_eq(write(descriptor, text, strlen(text)), (ssize_t)strlen(text));
    close(descriptor);
    Array array;
    uf_error error;
    uf_status status = array_open(&array, path, (ArrayRequest){0}, &error);
    unlink(path);
    cr_assert_eq(status, UF_OK, "%s", error.message);
    return array;
}

Test(array, shapes_decide_the_axis_where_they_can) {
    Array wide = {.name = "a", .rows = 2, .columns = 3}, square = {.name = "b", .rows = 3, .columns = 3};
    ArrayAxis axis = AXIS_UNDECIDED;
    uf_error error;
    cr_expect(array_sample_axis(&wide, 3, &axis, &error) == UF_OK && axis == AXIS_ROWS);
    cr_expect(array_sample_axis(&wide, 2, &axis, &error) == UF_OK && axis == AXIS_COLUMNS);
    cr_expect(array_sample_axis(&square, 3, &axis, &error) == UF_OK && axis == AXIS_UNDECIDED);
    cr_expect(array_sample_axis(&wide, 4, &axis, &error) == UF_BAD_INPUT &&
              strstr(error.message, "a is 2 x 3"));
}

static void expect_lines(Array *array, ArrayAxis axis, const size_t *start, const int *index,
                         const double *value) {
    Arena arena = {0};
    SparseLines lines;
    size_t count = array_count(array, axis);
    cr_assert_eq(array_load_sparse(array, axis, &arena, &lines, NULL), UF_OK);
    cr_expect_arr_eq(lines.start, start, (count + 1) * sizeof *start);
    for (size_t k = 0; k < start[count]; k++)
        cr_expect(lines.index[k] == index[k] && lines.value[k] == value[k]);
    arena_free(&arena);
}

Test(array, dense_and_sparse_files_give_the_same_lines) {
    const char *texts[] = {"5,0,6,0\n0,0,0,0\n7,0,0,8\n", "1 1:5 3:6\n0\n1 1:7 4:8\n"};
    for (int i = 0; i < 2; i++) {
        Array array = open_text(texts[i]);
        cr_expect_eq(array.sparse, i == 1);
        expect_lines(&array, AXIS_ROWS, (size_t[]){0, 2, 2, 4}, (int[]){0, 2, 0, 3}, (double[]){5, 6, 7, 8});
        expect_lines(&array, AXIS_COLUMNS, (size_t[]){0, 2, 2, 3, 4}, (int[]){0, 2, 0, 2},
                     (double[]){5, 7, 6, 8});
        float block[6];
        cr_expect_eq(array_read(&array, AXIS_COLUMNS, 2, 2, block, NULL), UF_OK);
        cr_expect(block[0] == 6 && block[1] == 0 && block[5] == 8);
        cr_expect_eq(array_read(&array, AXIS_COLUMNS, 3, 2, block, NULL), UF_BAD_INPUT);
        array_close(&array);
    }
}

Test(array, text_columns_stay_reachable) {
    Array array = open_text("state,x,name\nill,1,a\nill,2,b\n");
    cr_assert_eq(array.text_column_count, 2);
    cr_expect_str_eq(array.text_columns[0].name, "state");
    cr_expect_str_eq(array.text_columns[0].cells[1], "ill");
    cr_expect_str_eq(array.row_names[1], "b");
    array_close(&array);
}

Test(csv, text_stays_text) {
    const char *cases[][2] = {{"plain", "plain"}, {"-1", "-1"},        {"a,\"b\"", "\"a,\"\"b\"\"\""},
                              {"=1+1", "'=1+1"},  {"-1+A1", "'-1+A1"}, {"@x", "'@x"},
                              {" =x", "\"' =x\""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[64] = "";
        FILE *stream = fmemopen(text, sizeof text, "w");
        csv_write_text(stream, cases[i][0]);
        fclose(stream);
        cr_expect_str_eq(text, cases[i][1]);
    }
}

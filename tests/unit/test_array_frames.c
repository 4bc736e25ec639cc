#include "io/arrays/frames.h"
#include "io/arrays/spool.h"

#include <criterion/criterion.h>
#include <matio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 3, COLUMNS = 200000000 };

static char path[] = "/tmp/unfold-frame-XXXXXX.mat";

static void remove_file(void) {
    unlink(path);
}

static void read_last_by_matio(float *column) {
    mat_t *file = Mat_Open(path, MAT_ACC_RDONLY);
    cr_assert(file && Mat_GetVersion(file) == MAT_FT_MAT73);
    matvar_t *x = Mat_VarReadInfo(file, "x");
    cr_assert(x && x->class_type == MAT_C_SINGLE && x->dims[0] == ROWS && x->dims[1] == COLUMNS);
    cr_assert_eq(Mat_VarReadData(file, x, column, (int[]){0, COLUMNS - 1}, (int[]){1, 1}, (int[]){ROWS, 1}),
                 0);
    Mat_VarFree(x);
    Mat_Close(file);
}

/* Only the last column is written, so the file's 2.4 GB are a hole. */
Test(array_frames, a_matrix_too_large_for_version_5_is_written_as_7_3, .fini = remove_file) {
    const float last[ROWS] = {1.5F, -2, 3};
    int descriptor = mkstemps(path, 4);
    size_t start = frame_mat(path, "x", ROWS, COLUMNS);
    cr_assert(start > 0 && file_write_at(descriptor, start + (COLUMNS - 1) * sizeof last, last, sizeof last));
    close(descriptor);

    float by_matio[ROWS] = {0}, by_unfold[ROWS] = {0};
    read_last_by_matio(by_matio);
    Array array;
    cr_assert_eq(array_open(&array, path, (ArrayRequest){0}, NULL), UF_OK);
    cr_assert_eq(array_read(&array, AXIS_COLUMNS, COLUMNS - 1, 1, by_unfold, NULL), UF_OK);
    array_close(&array);
    for (int i = 0; i < ROWS; i++)
        cr_assert(by_matio[i] == last[i] && by_unfold[i] == last[i]);
}

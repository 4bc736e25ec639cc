#include "store/piece.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { RECORDS = 3 };

static char path[] = "/tmp/unfold-piece-XXXXXX";
static const float WEIGHTS[] = {1, -2, 3.5F, 4, 5, 6, 7, 8, 9};

/* The middle record is empty. */
static void write_example(void) {
    Record records[RECORDS] = {0};
    record_text(&records[0], "id", "abc");
    record_integer(&records[0], "steps", -7);
    record_copy(&records[2], "W", FIELD_FLOAT32, (Shape){3, {1, 3, 3}}, WEIGHTS);
    close(mkstemp(path));
    cr_assert_eq(piece_write(path, records, RECORDS, true, NULL), UF_OK);
    record_free(&records[0]);
    record_free(&records[2]);
}

static void remove_example(void) {
    unlink(path);
}

static uf_status read_example(void) {
    Record records[RECORDS] = {0};
    uf_status status = piece_read(path, records, RECORDS, NULL);
    for (int i = 0; i < RECORDS; i++)
        record_free(&records[i]);
    return status;
}

TestSuite(piece, .init = write_example, .fini = remove_example);

Test(piece, reads_back_what_was_written) {
    Record records[RECORDS] = {0};
    cr_assert_eq(piece_read(path, records, RECORDS, NULL), UF_OK);
    cr_expect_str_eq(record_get_text(&records[0], "id"), "abc");
    cr_expect_eq(record_get_number(&records[0], "steps"), -7);
    cr_expect_null(records[1].first);
    const Field *weights = record_find(&records[2], "W");
    cr_assert(weights && weights->shape.rank == 3 && shape_count(weights->shape) == 9);
    for (int i = 0; i < 9; i++)
        cr_expect_eq(field_number(weights, i), WEIGHTS[i]);
    for (int i = 0; i < RECORDS; i++)
        record_free(&records[i]);
}

Test(piece, notices_every_flipped_bit) {
    int file = open(path, O_RDWR);
    unsigned char byte = 0;
    for (off_t at = 0; pread(file, &byte, 1, at) == 1; at++)
        for (int bit = 0; bit <= 8; bit++) { /* the ninth puts the byte back */
            cr_assert_eq(pwrite(file, &(unsigned char){byte ^ (1U << bit)}, 1, at), 1);
            cr_assert_eq(read_example(), bit < 8 ? UF_BAD_INPUT : UF_OK, "byte %d", (int)at);
        }
    close(file);
}

Test(piece, notices_every_cut_and_a_tail_of_zeros) {
    int file = open(path, O_RDWR);
    off_t size = lseek(file, 0, SEEK_END);
    for (off_t kept = size - 8; kept >= 0; kept--) { /* the last bytes are zeros as it is */
        cr_assert_eq(ftruncate(file, kept), 0);
        cr_expect_eq(read_example(), UF_BAD_INPUT);
        cr_assert_eq(ftruncate(file, size), 0);
        cr_expect_eq(read_example(), UF_BAD_INPUT);
    }
    close(file);
}

Test(piece, a_missing_one_is_not_called_damaged) {
    remove_example();
    cr_expect_eq(read_example(), UF_FAILED);
}

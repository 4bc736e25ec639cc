#include "io/arrays/frames.h"

#include "base/common.h"

#include <hdf5.h>
#include <hdf5_hl.h>
#include <matio.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NPY_HEADER = 128, NPY_PREFIX = 10, MAT_NAME = 64, MAT5_MAX_BYTES = INT32_MAX - 1024 };

static bool append_bytes(const char *path, const void *bytes, size_t size) {
    FILE *stream = fopen(path, "ab");
    if (!stream)
        return false;
    bool written = fwrite(bytes, size, 1, stream) == 1;
    return fclose(stream) == 0 && written;
}

size_t frame_npy(const char *path, int rank, size_t rows, size_t columns, ArrayAxis lines) {
    char header[NPY_HEADER] = "\x93NUMPY\1";
    header[8] = NPY_HEADER - NPY_PREFIX;
    char second[32] = "";
    if (rank == 2)
        snprintf(second, sizeof second, " %zu", columns);
    int end = NPY_PREFIX + snprintf(header + NPY_PREFIX, NPY_HEADER - NPY_PREFIX,
                                    "{'descr': '<f4', 'fortran_order': %s, 'shape': (%zu,%s), }",
                                    lines == AXIS_ROWS ? "False" : "True", rows, second);
    memset(header + end, ' ', NPY_HEADER - end);
    header[NPY_HEADER - 1] = '\n';
    return append_bytes(path, header, sizeof header) ? sizeof header : 0;
}

/* Adds a contiguous dataset, with its space set aside, and closes the file. */
static size_t add_dataset(hid_t file, const char *name, int rank, size_t lines, size_t length,
                          bool for_matlab) {
    hid_t space = H5Screate_simple(rank, (hsize_t[]){lines, length}, NULL),
          creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    hid_t dataset = H5Dcreate2(file, name, H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    haddr_t start = H5Dget_offset(dataset);
    bool made = start != HADDR_UNDEF &&
                (!for_matlab || H5LTset_attribute_string(file, name, "MATLAB_class", "single") >= 0);
    H5Dclose(dataset);
    H5Pclose(creation);
    H5Sclose(space);
    return H5Fclose(file) >= 0 && made ? start : 0;
}

size_t frame_hdf5(const char *path, const char *name, int rank, size_t rows, size_t columns) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return add_dataset(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), name, rank, rows, columns,
                       false);
}

/* matio writes a v5 variable only from memory, whole. Its tags are few: flags, shape, name, values. */
static size_t add_v5_variable(const char *path, const char *name, uint32_t rows, uint32_t columns) {
    enum { FILE_HEADER = 128, NAME_WORD = 12 };
    uint32_t bytes = rows * columns * (uint32_t)sizeof(float), name_length = strnlen(name, MAT_NAME - 1);
    uint32_t words[NAME_WORD + MAT_NAME / 4 + 2] = {MAT_T_MATRIX, 0,       MAT_T_UINT32, 8,
                                                    MAT_C_SINGLE, 0,       MAT_T_INT32,  8,
                                                    rows,         columns, MAT_T_INT8,   name_length};
    memcpy(words + NAME_WORD, name, name_length);
    size_t count = NAME_WORD + round_up((int)name_length, 8) / 4;
    words[count++] = MAT_T_SINGLE;
    words[count++] = bytes;
    size_t size = count * sizeof *words, total = size + round_up((int)bytes, 8);
    words[1] = total - 8;
    return append_bytes(path, words, size) && truncate(path, (off_t)(FILE_HEADER + total)) == 0
               ? FILE_HEADER + size
               : 0;
}

/* Version 5, which every reader knows, as long as the variable fits. */
size_t frame_mat(const char *path, const char *name, size_t rows, size_t columns) {
    bool large = rows * columns * sizeof(float) > MAT5_MAX_BYTES;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    mat_t *file = Mat_CreateVer(path, NULL, large ? MAT_FT_MAT73 : MAT_FT_MAT5);
    if (!file || Mat_Close(file) != 0)
        return 0;
    return large ? add_dataset(H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT), name, 2, columns, rows, true)
                 : add_v5_variable(path, name, rows, columns);
}

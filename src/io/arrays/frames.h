/* Files that lack only their float32 values. Each function fills the empty file at `path`, and returns the
 * position from which the values go in one run, or 0 on failure. */
#ifndef IO_ARRAYS_FRAMES_H
#define IO_ARRAYS_FRAMES_H

#include "io/arrays/array.h"

size_t frame_npy(const char *path, int rank, size_t rows, size_t columns, ArrayAxis lines);
size_t frame_hdf5(const char *path, const char *name, int rank, size_t rows, size_t columns); /* by rows */
size_t frame_mat(const char *path, const char *name, size_t rows, size_t columns);            /* by columns */

#endif

#include "io/arrays/storage.h"

#include "base/error.h"

#include <math.h>

uf_status storage_refuse_value(const Array *array, size_t line, size_t offset, double value,
                               uf_error *error) {
    bool by_rows = array->storage->axis == AXIS_ROWS;
    const char *cause = isnan(value)   ? "is NaN, a missing value"
                        : isinf(value) ? "is infinite"
                                       : "is too large for single precision";
    return BAD_INPUT(error, "%s: row %zu, column %zu (counting from 1) %s", array->name,
                     (by_rows ? line : offset) + 1, (by_rows ? offset : line) + 1, cause);
}

uf_status storage_set_shape(Array *array, int rank, const size_t shape[2], uf_error *error) {
    if (rank > 2)
        return BAD_INPUT(error, "%s has %d dimensions; reshape it to a matrix or a vector", array->name,
                         rank);
    array->flat = rank < 2;
    array->rows = rank > 0 ? shape[0] : 1;
    array->columns = rank > 1 ? shape[1] : 1;
    if (array->rows == 0 || array->columns == 0)
        return BAD_INPUT(error, "%s is empty: %zu x %zu", array->name, array->rows, array->columns);
    if ((double)array->rows * (double)array->columns > 0x1p59) /* byte counts must not overflow */
        return BAD_INPUT(error, "%s claims %zu x %zu values, more than any file holds", array->name,
                         array->rows, array->columns);
    return UF_OK;
}

uf_status storage_check_memory(const Array *array, double bytes, uf_error *error) {
    double available = (double)memory_available();
    if (bytes > available)
        return BAD_INPUT(error, "%s: its %zu x %zu values need %.3g GB, and the memory holds %.3g GB",
                         array->name, array->rows, array->columns, bytes / 1e9, available / 1e9);
    return UF_OK;
}

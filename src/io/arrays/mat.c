/* MATLAB files, through matio. Dense v7.3 variables are HDF5 datasets, and are streamed as such. */
#include "base/error.h"
#include "io/arrays/element.h"
#include "io/arrays/variables.h"

#include <limits.h>
#include <math.h>
#include <matio.h>
#include <stdint.h>

enum { V5_HEADER = 128 };

static void ignore_message(int level, char *message) {
    (void)level;
    (void)message;
}

static ElementType element_type(enum matio_types type) {
    bool real = type == MAT_T_DOUBLE || type == MAT_T_SINGLE;
    bool is_signed = type == MAT_T_INT8 || type == MAT_T_INT16 || type == MAT_T_INT32 || type == MAT_T_INT64;
    return (ElementType){.kind = real ? 'f' : is_signed ? 'i' : 'u', .size = Mat_SizeOf(type)};
}

/* matio fills what is missing from a v5 file with zeros, so follow the variables' lengths to the file's end.
 */
static bool v5_is_whole(const Source *source) {
    char order[2];
    if (!file_read_at(source->descriptor, V5_HEADER - sizeof order, order, sizeof order))
        return false;
    size_t position = V5_HEADER;
    for (uint32_t tag[2]; file_read_at(source->descriptor, position, tag, sizeof tag);)
        position += sizeof tag + (order[0] == 'I' ? tag[1] : __builtin_bswap32(tag[1]));
    return position <= source->size;
}

static void list_variables(mat_t *file, Array *array, Buffer *variables) {
    for (matvar_t *info = NULL; (info = Mat_VarReadNextInfo(file)); Mat_VarFree(info)) {
        bool numeric = info->class_type >= MAT_C_SPARSE && info->class_type <= MAT_C_UINT64;
        if (info->name && *info->name && info->rank >= 2 && info->dims)
            variables_add(variables, array,
                          (Variable){info->name, info->rank, {info->dims[0], info->dims[1]}, numeric});
    }
}

static bool dense_read(const Array *array, Tile tile, double *values) {
    const matvar_t *variable = array->storage->state;
    ElementType type = element_type(variable->data_type);
    for (size_t i = 0; i < tile.lines; i++) {
        size_t first = (tile.line + i) * array->rows + tile.offset;
        elements_widen(type, (const char *)variable->data + first * type.size, tile.width,
                       values + i * tile.width);
    }
    return true;
}

static void mat_close(void *state) {
    Mat_VarFree(state);
}

static bool sparse_is_sound(const Array *array, const mat_sparse_t *sparse) {
    if (array->rows > INT_MAX || sparse->njc != array->columns + 1 || !sparse->jc || sparse->jc[0] != 0)
        return false;
    for (size_t j = 0; j < array->columns; j++) {
        size_t first = sparse->jc[j], end = sparse->jc[j + 1];
        if (end < first || end > sparse->nir || end > sparse->ndata || (end && !(sparse->ir && sparse->data)))
            return false;
        for (size_t k = first; k < end; k++)
            if (sparse->ir[k] >= array->rows || (k > first && sparse->ir[k] <= sparse->ir[k - 1]))
                return false;
    }
    return true;
}

static uf_status adopt_sparse(Array *array, const matvar_t *variable, uf_error *error) {
    const mat_sparse_t *sparse = variable->data;
    if (!sparse_is_sound(array, sparse))
        return BAD_INPUT(error, "%s is damaged: its sparse indices are out of range or order", array->name);
    Storage *storage = array->storage;
    size_t entries = sparse->jc[array->columns];
    SparseLines lines = {ARENA_NEW(&storage->arena, size_t, array->columns + 1), (int *)sparse->ir,
                         ARENA_NEW(&storage->arena, double, entries)};
    if (storage->arena.failed)
        return OUT_OF_MEMORY(error);
    elements_widen(element_type(variable->data_type), sparse->data, entries, lines.value);
    for (size_t j = 0; j < array->columns; j++) {
        lines.start[j + 1] = sparse->jc[j + 1];
        for (size_t k = lines.start[j]; k < lines.start[j + 1]; k++)
            if (!isfinite(lines.value[k]))
                return storage_refuse_value(array, j, sparse->ir[k], lines.value[k], error);
    }
    array->sparse = true;
    storage->sparse = lines;
    storage->read = sparse_read;
    return UF_OK;
}

static uf_status check_dense_size(const Array *array, const matvar_t *variable, const Source *source,
                                  uf_error *error) {
    size_t count = array->rows * array->columns;
    if (count > source->size * (variable->compression == MAT_COMPRESSION_NONE ? 1 : DEFLATE_MAX_RATIO))
        return BAD_INPUT(error,
                         "%s is truncated or damaged: it claims %zu x %zu values in a file of %zu bytes",
                         array->name, array->rows, array->columns, source->size);
    return storage_check_memory(array, (double)count * (double)Mat_SizeOfClass(variable->class_type), error);
}

/* Leaves a dense v7.3 variable without storage. */
static uf_status read_variable(Array *array, mat_t *file, const Source *source, Variable chosen,
                               uf_error *error) {
    if (!chosen.numeric)
        return BAD_INPUT(error, "%s is text, a cell array or a structure, not an array of numbers",
                         array->name);
    uf_status status = storage_set_shape(array, chosen.rank, chosen.shape, error);
    if (status != UF_OK)
        return status;
    Storage *storage = array->storage;
    matvar_t *variable = Mat_VarReadInfo(file, chosen.name);
    if (!variable)
        return BAD_INPUT(error, "%s is damaged", array->name);
    bool sparse = variable->class_type == MAT_C_SPARSE;
    if (!sparse && Mat_GetVersion(file) == MAT_FT_MAT73) {
        Mat_VarFree(variable);
        return UF_OK;
    }
    storage->axis = AXIS_COLUMNS;
    storage->state = variable;
    storage->read = dense_read;
    storage->close = mat_close;
    if (variable->isComplex)
        return BAD_INPUT(error, "%s holds complex values; only real ones can be used", array->name);
    if (sparse && Mat_GetVersion(file) == MAT_FT_MAT4) /* matio does not always give sound indices */
        return BAD_INPUT(error, "%s is sparse in MATLAB's version 4 format; save it with -v7", array->name);
    if (!sparse && (status = check_dense_size(array, variable, source, error)) != UF_OK)
        return status;
    if (Mat_VarReadDataAll(file, variable) != 0 || !variable->data ||
        !element_type_known(element_type(variable->data_type)) ||
        (!sparse && variable->nbytes < array->rows * array->columns * Mat_SizeOf(variable->data_type)))
        return BAD_INPUT(error, "%s is truncated or damaged", array->name);
    return sparse ? adopt_sparse(array, variable, error) : UF_OK;
}

uf_status mat_open(Array *array, const Source *source, uf_error *error) {
    array->format = FORMAT_MAT;
    /* Releases of matio differ in a const within the callback's type. */
    Mat_LogInitFunc("unfold", (void *)ignore_message);
    mat_t *file = Mat_Open(source->path, MAT_ACC_RDONLY);
    if (!file)
        return BAD_INPUT(error, "%s is not a MATLAB file, or is truncated or damaged", source->path);
    uf_status status = UF_OK;
    Variable chosen = {0};
    if (Mat_GetVersion(file) == MAT_FT_MAT5 && !v5_is_whole(source)) {
        status = BAD_INPUT(error, "%s is truncated: its last variable runs past its %zu bytes", source->path,
                           source->size);
    } else {
        Buffer variables = {0};
        list_variables(file, array, &variables);
        status =
            variables.size || variables.failed
                ? variables_choose(&variables, array, source, &chosen, error)
                : BAD_INPUT(error, "%s has no variables: it is empty, truncated or damaged", source->path);
        if (status == UF_OK)
            status = read_variable(array, file, source, chosen, error);
    }
    Mat_Close(file); /* first: HDF5 will not open a file twice with different settings */
    if (status == UF_OK && !array->storage->read)
        return hdf5_open_dataset(array, source->path, chosen.name, AXIS_COLUMNS, error);
    return status;
}

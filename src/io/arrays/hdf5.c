#include "base/error.h"
#include "io/arrays/variables.h"

#include <hdf5.h>

/* A prime number of slots, and room for the compressed chunks that one block of samples crosses. */
enum { CACHE_SLOTS = 10007, CACHE_BYTES = 64 << 20 };

typedef struct Listing {
    Array *array;
    Buffer variables;
} Listing;

/* Closing the file's last dataset closes the file. Locks fail on many cluster file systems. */
static hid_t open_file(const char *path) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_cache(access, 0, CACHE_SLOTS, CACHE_BYTES, 1);
#if H5_VERSION_GE(1, 10, 7)
    H5Pset_file_locking(access, false, true);
#endif
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

/* h5py stores booleans as an enumeration, and complex numbers as a pair of floats. */
static Variable describe(hid_t dataset, const char *name, bool *complex) {
    hid_t type = H5Dget_type(dataset), space = H5Dget_space(dataset);
    H5T_class_t class = H5Tget_class(type);
    *complex = class == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
               H5Tget_member_class(type, 0) == H5T_FLOAT && H5Tget_member_class(type, 1) == H5T_FLOAT;
    hsize_t shape[H5S_MAX_RANK] = {0};
    int rank = H5Sget_simple_extent_dims(space, shape, NULL);
    bool numeric = class == H5T_FLOAT || class == H5T_INTEGER || class == H5T_ENUM || *complex;
    H5Sclose(space);
    H5Tclose(type);
    return (Variable){name, rank < 0 ? 0 : rank, {shape[0], shape[1]}, numeric && rank >= 0};
}

static herr_t list_link(hid_t file, const char *name, const H5L_info_t *link, void *context) {
    Listing *listing = context;
    hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
    if (dataset >= 0) {
        bool complex = false;
        variables_add(&listing->variables, listing->array, describe(dataset, name, &complex));
        H5Dclose(dataset);
    }
    return 0;
}

static bool hdf5_read(const Array *array, Tile tile, double *values) {
    hid_t dataset = *(const hid_t *)array->storage->state, space = H5Dget_space(dataset);
    hsize_t start[] = {tile.line, tile.offset}, count[] = {tile.lines, tile.width};
    int rank = H5Sget_simple_extent_ndims(space);
    hid_t memory = H5Screate_simple(rank == 1 ? 1 : 2, count, NULL);
    bool done = (rank == 0 || H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, count, NULL) >= 0) &&
                H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values) >= 0;
    H5Sclose(memory);
    H5Sclose(space);
    return done;
}

static void hdf5_close(void *state) {
    H5Dclose(*(hid_t *)state);
}

static bool was_never_written(hid_t dataset) {
    hid_t creation = H5Dget_create_plist(dataset);
    bool elsewhere = H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
    H5Pclose(creation);
    return !elsewhere && H5Dget_storage_size(dataset) == 0;
}

uf_status hdf5_open_dataset(Array *array, const char *path, const char *name, ArrayAxis axis,
                            uf_error *error) {
    Storage *storage = array->storage;
    hid_t *dataset = ARENA_NEW(&storage->arena, hid_t, 1);
    if (!dataset)
        return OUT_OF_MEMORY(error);
    hid_t file = open_file(path);
    *dataset = H5Dopen2(file, name, H5P_DEFAULT);
    H5Fclose(file);
    if (*dataset < 0)
        return BAD_INPUT(error, "%s is damaged", array->name);
    storage->axis = axis;
    storage->state = dataset;
    storage->read = hdf5_read;
    storage->close = hdf5_close;
    bool complex = false;
    Variable stored = describe(*dataset, name, &complex);
    if (complex)
        return BAD_INPUT(error, "%s holds complex values; only real ones can be used", array->name);
    if (!stored.numeric)
        return BAD_INPUT(error, "%s does not hold numbers", array->name);
    size_t transposed[] = {stored.rank > 1 ? stored.shape[1] : 1, stored.rank > 0 ? stored.shape[0] : 1};
    uf_status status = axis == AXIS_ROWS
                           ? storage_set_shape(array, stored.rank, stored.shape, error)
                           : storage_set_shape(array, stored.rank > 2 ? stored.rank : 2, transposed, error);
    if (status == UF_OK && was_never_written(*dataset))
        return BAD_INPUT(error, "%s claims %zu x %zu values, but none was ever written", array->name,
                         array->rows, array->columns);
    return status;
}

uf_status hdf5_open(Array *array, const Source *source, uf_error *error) {
    array->format = FORMAT_HDF5;
    hid_t file = open_file(source->path);
    Listing listing = {.array = array};
    /* A study has thousands of datasets: list them only when the name alone will not do. */
    const H5L_info_t hard = {.type = H5L_TYPE_HARD};
    if (file >= 0 && source->variable)
        list_link(file, source->variable + (*source->variable == '/'), &hard, &listing);
    bool listed = file >= 0 && (listing.variables.size ||
                                H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_link, &listing) >= 0);
    H5Fclose(file);
    if (!listed) {
        buffer_free(&listing.variables);
        return BAD_INPUT(error, "%s is not an HDF5 file, or is truncated or damaged", source->path);
    }
    Variable chosen;
    uf_status status = variables_choose(&listing.variables, array, source, &chosen, error);
    return status == UF_OK ? hdf5_open_dataset(array, source->path, chosen.name, AXIS_ROWS, error) : status;
}

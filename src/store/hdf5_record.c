#include "store/hdf5_record.h"

#include "base/common.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_ELEMENTS = 1 << 18 };

hid_t hdf5_type(FieldType type) {
    if (type != FIELD_TEXT)
        return H5Tcopy(type == FIELD_FLOAT32 ? H5T_NATIVE_FLOAT
                       : type == FIELD_INT64 ? H5T_NATIVE_INT64
                                             : H5T_NATIVE_DOUBLE);
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    return text;
}

static hid_t space_of(Shape shape) {
    const hsize_t size[MAX_RANK] = {shape.size[0], shape.size[1], shape.size[2]};
    return shape.rank ? H5Screate_simple(shape.rank, size, NULL) : H5Screate(H5S_SCALAR);
}

/* Whole trailing axes, and an even part of the first one that does not fit: no chunk is mostly padding. */
static void set_chunks(hid_t properties, Shape shape) {
    hsize_t chunk[MAX_RANK], room = CHUNK_ELEMENTS;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        hsize_t size = shape.size[axis],
                parts = shape.rank == 3 && axis == 0 ? size : (size + room - 1) / room;
        chunk[axis] = (size + parts - 1) / parts;
        room = MAX(room / size, 1);
    }
    H5Pset_chunk(properties, shape.rank, chunk);
    H5Pset_fletcher32(properties);
}

hid_t hdf5_create_dataset(hid_t group, const char *name, FieldType type, Shape shape) {
    hid_t element = hdf5_type(type), space = space_of(shape);
    hid_t properties = H5Pcreate(H5P_DATASET_CREATE), links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, true);
    H5Pset_obj_track_times(properties, false);
    if (type != FIELD_TEXT && shape.rank > 0 && shape_count(shape) > 0)
        set_chunks(properties, shape);
    hid_t dataset = H5Dcreate2(group, name, element, space, links, properties, H5P_DEFAULT);
    H5Pclose(links);
    H5Pclose(properties);
    H5Sclose(space);
    H5Tclose(element);
    return dataset;
}

static bool write_elements(hid_t group, const Field *field, const void *elements) {
    hid_t type = hdf5_type(field->type);
    bool written = false;
    if (field->name[0] == '@') {
        hid_t space = space_of(field->shape);
        hid_t attribute = H5Acreate2(group, field->name + 1, type, space, H5P_DEFAULT, H5P_DEFAULT);
        written = H5Awrite(attribute, type, elements) >= 0;
        written = H5Aclose(attribute) >= 0 && written;
        H5Sclose(space);
    } else {
        hid_t dataset = hdf5_create_dataset(group, field->name, field->type, field->shape);
        written = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements) >= 0;
        written = H5Dclose(dataset) >= 0 && written;
    }
    H5Tclose(type);
    return written;
}

bool hdf5_write_field(hid_t group, const Field *field) {
    if (field->type != FIELD_TEXT)
        return write_elements(group, field, field->data);
    size_t count = shape_count(field->shape);
    const char **texts = calloc(count + 1, sizeof *texts), *text = field->data;
    for (size_t i = 0; texts && i < count; i++, text += strlen(text) + 1)
        texts[i] = text;
    bool written = texts && write_elements(group, field, texts);
    free(texts);
    return written;
}

/* An open dataset or attribute. */
typedef struct Item {
    hid_t id;
    bool is_attribute;
} Item;

static bool read_elements(Item item, FieldType type, void *elements) {
    hid_t element = hdf5_type(type);
    herr_t result = item.is_attribute ? H5Aread(item.id, element, elements)
                                      : H5Dread(item.id, element, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements);
    H5Tclose(element);
    return result >= 0;
}

static bool read_texts(Item item, const char *name, Shape shape, Record *record) {
    size_t count = shape_count(shape), bytes = 0;
    char **texts = calloc(count + 1, sizeof *texts);
    bool read = texts && read_elements(item, FIELD_TEXT, texts);
    for (size_t i = 0; read && i < count; i++)
        bytes += strlen(texts[i] ? texts[i] : "") + 1;
    char *joined = read ? ARENA_NEW(&record->arena, char, bytes) : NULL, *end = joined;
    for (size_t i = 0; texts && i < count; i++) {
        if (joined)
            end = stpcpy(end, texts[i] ? texts[i] : "") + 1;
        H5free_memory(texts[i]);
    }
    free(texts);
    record_link(record, name, FIELD_TEXT, shape, joined, bytes);
    return joined != NULL;
}

static bool read_item(Item item, const char *name, hid_t type, hid_t space, Record *record) {
    hsize_t size[H5S_MAX_RANK] = {0};
    int rank = H5Sget_simple_extent_dims(space, size, NULL);
    if (rank < 0 || rank > MAX_RANK)
        return rank >= 0;
    Shape shape = {rank, {size[0], size[1], size[2]}};
    H5T_class_t kind = H5Tget_class(type);
    if (H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8)
        return read_texts(item, name, shape, record);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER)
        return true;
    FieldType field = kind == H5T_INTEGER      ? FIELD_INT64
                      : H5Tget_size(type) == 4 ? FIELD_FLOAT32
                                               : FIELD_FLOAT64;
    void *elements = record_array(record, name, field, shape);
    return elements && read_elements(item, field, elements);
}

bool hdf5_read_field(hid_t group, const char *name, Record *record) {
    bool is_attribute = name[0] == '@';
    Item item = {is_attribute ? H5Aopen(group, name + 1, H5P_DEFAULT) : H5Oopen(group, name, H5P_DEFAULT),
                 is_attribute};
    bool read = item.id >= 0;
    if (read && H5Iget_type(item.id) != H5I_GROUP) {
        hid_t type = (is_attribute ? H5Aget_type : H5Dget_type)(item.id);
        hid_t space = (is_attribute ? H5Aget_space : H5Dget_space)(item.id);
        const char *kept_name = arena_printf(&record->arena, "%s", name);
        read = kept_name && read_item(item, kept_name, type, space, record);
        H5Sclose(space);
        H5Tclose(type);
    }
    (is_attribute ? H5Aclose : H5Oclose)(item.id);
    return read && !record->arena.failed;
}

static herr_t visit_attribute(hid_t group, const char *name, const H5A_info_t *info, void *record) {
    (void)info;
    const char *marked = arena_printf(&((Record *)record)->arena, "@%s", name);
    return marked && hdf5_read_field(group, marked, record) ? 0 : -1;
}

static herr_t visit_link(hid_t group, const char *name, const H5L_info_t *info, void *record) {
    (void)info;
    return hdf5_read_field(group, name, record) ? 0 : -1;
}

bool hdf5_read_record(hid_t group, Record *record) {
    return H5Aiterate2(group, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, record) >= 0 &&
           H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_link, record) >= 0;
}

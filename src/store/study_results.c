/* /results: the table, one dataset a column. Its axes are the dimension scales /results/trial and /layer. */
#include "base/common.h"
#include "store/hdf5_record.h"
#include "store/study_file.h"

#include <hdf5_hl.h>
#include <string.h>

static const char TRIAL_AXIS[] = "trial", LAYER_AXIS[] = "layer";

enum { SERIES_BLOCK = 1 << 18 }; /* numbers read or written at a time */

typedef struct Writer {
    const Table *table;
    hid_t group, trial_scale, layer_scale;
    int layers;
    Cell *buffer; /* room for a column, an axis or a block of series */
} Writer;

static int block_rows(int layers) {
    return MAX(SERIES_BLOCK / layers, 1);
}

static bool transfer_rows(hid_t dataset, int first, int rows, int layers, double *values, bool writing) {
    const hsize_t start[] = {first, 0}, size[] = {rows, layers};
    hid_t stored = H5Dget_space(dataset), memory = H5Screate_simple(2, size, NULL);
    H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, size, NULL);
    herr_t result = writing ? H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, stored, H5P_DEFAULT, values)
                            : H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, stored, H5P_DEFAULT, values);
    H5Sclose(memory);
    H5Sclose(stored);
    return result >= 0;
}

static bool write_series(const Writer *writer, const Column *column, hid_t dataset) {
    bool written = H5DSattach_scale(dataset, writer->layer_scale, 1) >= 0;
    for (int first = 0; written && first < writer->table->rows; first += block_rows(writer->layers)) {
        int rows = MIN(block_rows(writer->layers), writer->table->rows - first);
        Cell *cell = writer->buffer;
        for (int row = first; row < first + rows; row++) {
            const Series *series = column->cells[row].series;
            for (int k = 0; k < writer->layers; k++)
                cell++->number = series && k < series->length ? series->values[k] : NAN;
        }
        written = transfer_rows(dataset, first, rows, writer->layers, &writer->buffer->number, true);
    }
    return written;
}

static FieldType stored_type(const Table *table, const Column *column) {
    for (int row = 0; column->type == COLUMN_INTEGER && row < table->rows; row++)
        if (isnan(column->cells[row].number))
            return FIELD_FLOAT64;
    return column->type == COLUMN_TEXT      ? FIELD_TEXT
           : column->type == COLUMN_INTEGER ? FIELD_INT64
                                            : FIELD_FLOAT64;
}

/* A column's cells are an array of doubles or of strings as they stand. */
static bool write_cells(hid_t dataset, bool are_text, const Cell *cells) {
    hid_t type = hdf5_type(are_text ? FIELD_TEXT : FIELD_FLOAT64);
    bool written = H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) >= 0;
    H5Tclose(type);
    return written;
}

static bool write_column(const Writer *writer, const Column *column) {
    const Table *table = writer->table;
    bool is_series = column->type == COLUMN_SERIES;
    hid_t dataset =
        hdf5_create_dataset(writer->group, column->name, stored_type(table, column),
                            is_series ? MATRIX(table->rows, writer->layers) : VECTOR(table->rows));
    bool written = dataset >= 0 && H5DSattach_scale(dataset, writer->trial_scale, 0) >= 0 &&
                   (is_series ? write_series(writer, column, dataset)
                              : write_cells(dataset, column->type == COLUMN_TEXT, column->cells));
    return H5Dclose(dataset) >= 0 && written;
}

static hid_t write_axis(const Writer *writer, hid_t group, const char *name, int first, int length) {
    for (int i = 0; i < length; i++)
        writer->buffer[i].number = first + i;
    hid_t scale = hdf5_create_dataset(group, name, FIELD_INT64, VECTOR(length));
    if (scale >= 0 && write_cells(scale, false, writer->buffer) && H5DSset_scale(scale, name) >= 0)
        return scale;
    H5Dclose(scale);
    return H5I_INVALID_HID;
}

uf_status study_file_write_results(const StudyFile *file, const Table *table, uf_error *error) {
    Arena arena = {0};
    Writer writer = {.table = table, .layers = MAX(table_layers(table), 1)};
    if (!(writer.buffer = ARENA_NEW(&arena, Cell, SERIES_BLOCK + writer.layers + table->rows)))
        return OUT_OF_MEMORY(error);
    H5Ldelete(file->id, "results", H5P_DEFAULT); /* a new file has neither */
    H5Ldelete(file->id, LAYER_AXIS, H5P_DEFAULT);
    hid_t properties = H5Pcreate(H5P_GROUP_CREATE);
    H5Pset_link_creation_order(properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    writer.group = H5Gcreate2(file->id, "results", H5P_DEFAULT, properties, H5P_DEFAULT);
    writer.trial_scale = write_axis(&writer, writer.group, TRIAL_AXIS, 0, table->rows);
    writer.layer_scale = write_axis(&writer, file->id, LAYER_AXIS, 1, writer.layers);
    bool written = true;
    for (const Column *column = table->first; column && written; column = column->next)
        written = !column_is_public(column) || write_column(&writer, column);
    written = H5Dclose(writer.layer_scale) >= 0 && written;
    written = H5Dclose(writer.trial_scale) >= 0 && written;
    written = H5Gclose(writer.group) >= 0 && written;
    H5Pclose(properties);
    arena_free(&arena);
    return written ? UF_OK : study_file_unwritable(file, error);
}

static bool read_series(hid_t dataset, const char *name, int layers, Table *table) {
    Arena arena = {0};
    Column *column = table_column(table, name, COLUMN_SERIES);
    double *values = ARENA_NEW(&arena, double, (MIN(block_rows(layers), table->rows) * layers));
    bool read = column && values;
    for (int first = 0; read && first < table->rows; first += block_rows(layers)) {
        int rows = MIN(block_rows(layers), table->rows - first);
        read = transfer_rows(dataset, first, rows, layers, values, false);
        for (int i = 0; read && i < rows; i++)
            table_set_series(table, column, first + i, values + (size_t)i * layers, layers);
    }
    arena_free(&arena);
    return read;
}

static bool read_column(hid_t group, const char *name, Table *table) {
    Record record = {0};
    bool read = hdf5_read_field(group, name, &record);
    const Field *field = read ? record.first : NULL;
    Column *column = field ? table_column(table, name, column_type_of(field->type)) : NULL;
    const char *text = field ? field->data : NULL;
    for (int row = 0; column && row < table->rows; row++)
        if (field->type == FIELD_TEXT) {
            table_set_text(table, column, row, text);
            text += strlen(text) + 1;
        } else {
            column->cells[row].number = field_number(field, row);
        }
    record_free(&record);
    return read;
}

static herr_t visit_column(hid_t group, const char *name, const H5L_info_t *info, void *context) {
    (void)info;
    Table *table = context;
    hsize_t size[H5S_MAX_RANK] = {0};
    hid_t dataset = H5Dopen2(group, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    int rank = H5Sget_simple_extent_dims(space, size, NULL);
    bool read = rank >= 1 && rank <= 2 && size[0] <= INT32_MAX / 2 && size[1] <= INT32_MAX / 2;
    if (read && table->rows == 0)
        table_grow(table, (int)size[0]);
    read = read && size[0] == (hsize_t)table->rows;
    if (read && strcmp(name, TRIAL_AXIS) != 0)
        read = size[1] ? read_series(dataset, name, (int)size[1], table) : read_column(group, name, table);
    H5Sclose(space);
    H5Dclose(dataset);
    return read ? 0 : -1;
}

uf_status study_file_read_results(const StudyFile *file, Table *table, uf_error *error) {
    herr_t result = H5Literate_by_name(file->id, "results", H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL,
                                       visit_column, table, H5P_DEFAULT);
    if (table->arena.failed)
        return OUT_OF_MEMORY(error);
    return result < 0 || !table_find(table, "id") ? study_file_damaged(file, "results", error) : UF_OK;
}

#include "base/record.h"

#include <math.h>
#include <string.h>

size_t shape_count(Shape shape) {
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    return count;
}

void record_link(Record *record, const char *name, FieldType type, Shape shape, void *data, size_t bytes) {
    Field *field = ARENA_NEW(&record->arena, Field, 1);
    if (!field || !data)
        return;
    *field = (Field){name, type, shape, bytes, data, NULL};
    *(record->last ? &record->last->next : &record->first) = field;
    record->last = field;
}

static size_t numeric_bytes(FieldType type, Shape shape) {
    return shape_count(shape) * (type == FIELD_FLOAT32 ? sizeof(float) : sizeof(double));
}

void *record_array(Record *record, const char *name, FieldType type, Shape shape) {
    void *data = arena_alloc(&record->arena, numeric_bytes(type, shape), 1);
    record_link(record, name, type, shape, data, numeric_bytes(type, shape));
    return data;
}

void record_copy(Record *record, const char *name, FieldType type, Shape shape, const void *data) {
    void *copy = record_array(record, name, type, shape);
    if (copy)
        memcpy(copy, data, numeric_bytes(type, shape));
}

void record_real(Record *record, const char *name, double value) {
    record_copy(record, name, FIELD_FLOAT64, SCALAR, &value);
}

void record_integer(Record *record, const char *name, int64_t value) {
    record_copy(record, name, FIELD_INT64, SCALAR, &value);
}

void record_text(Record *record, const char *name, const char *text) {
    record_link(record, name, FIELD_TEXT, SCALAR, arena_printf(&record->arena, "%s", text), strlen(text) + 1);
}

const Field *record_find(const Record *record, const char *name) {
    const Field *field = record->first;
    while (field && strcmp(field->name, name) != 0)
        field = field->next;
    return field;
}

const void *record_data(const Record *record, const char *name, FieldType type, Shape shape) {
    const Field *field = record_find(record, name);
    return field && field->type == type && field->shape.rank == shape.rank &&
                   memcmp(field->shape.size, shape.size, sizeof *shape.size * shape.rank) == 0
               ? field->data
               : NULL;
}

size_t record_count(const Record *record, const char *name) {
    const Field *field = record_find(record, name);
    return field ? shape_count(field->shape) : 0;
}

const char **record_texts(Record *record, const char *name, size_t count) {
    const char *text = record_data(record, name, FIELD_TEXT, VECTOR(count));
    const char **texts = text ? ARENA_NEW(&record->arena, const char *, count) : NULL;
    for (size_t i = 0; texts && i < count; i++, text += strlen(text) + 1)
        texts[i] = text;
    return texts;
}

double field_number(const Field *field, size_t index) {
    switch (field->type) {
    case FIELD_FLOAT32: return ((const float *)field->data)[index];
    case FIELD_FLOAT64: return ((const double *)field->data)[index];
    case FIELD_INT64: return (double)((const int64_t *)field->data)[index];
    default: return NAN;
    }
}

double record_get_number(const Record *record, const char *name) {
    const Field *field = record_find(record, name);
    return field && field->bytes ? field_number(field, 0) : NAN;
}

const char *record_get_text(const Record *record, const char *name) {
    const Field *field = record_find(record, name);
    return field && field->type == FIELD_TEXT && field->bytes ? field->data : "";
}

void record_free(Record *record) {
    arena_free(&record->arena);
    *record = (Record){0};
}

/* A list of named arrays: the form in which trials, problems and checkpoints travel to and from files. */
#ifndef BASE_RECORD_H
#define BASE_RECORD_H

#include "base/arena.h"

#include <stdint.h>

/* The values are stored in pieces: append, never reorder. */
typedef enum FieldType {
    FIELD_FLOAT32,
    FIELD_FLOAT64,
    FIELD_INT64,
    FIELD_TEXT,  /* one NUL-terminated string for each element, end to end */
    FIELD_BYTES, /* a struct that only this program reads */
} FieldType;

enum { MAX_RANK = 3 };

typedef struct Shape {
    int rank;
    size_t size[MAX_RANK];
} Shape;

#define SCALAR ((Shape){0})
#define VECTOR(length) ((Shape){1, {length}})
#define MATRIX(rows, columns) ((Shape){2, {rows, columns}})

/* In the study file a name with a slash makes a subgroup, and a name that starts with @ an attribute. */
typedef struct Field {
    const char *name;
    FieldType type;
    Shape shape;
    size_t bytes;
    void *data;
    struct Field *next;
} Field;

/* Starts zeroed. Adding to it fails only for lack of memory, and arena.failed remembers that. */
typedef struct Record {
    Arena arena;
    Field *first, *last;
} Record;

size_t shape_count(Shape shape);

/* Adds a field over memory that outlives the record. So must the name, here and below. */
void record_link(Record *record, const char *name, FieldType type, Shape shape, void *data, size_t bytes);

/* Adds a zeroed numeric array and returns it to be filled, or NULL. */
void *record_array(Record *record, const char *name, FieldType type, Shape shape);

/* Add copies. */
void record_copy(Record *record, const char *name, FieldType type, Shape shape, const void *data);
void record_real(Record *record, const char *name, double value);
void record_integer(Record *record, const char *name, int64_t value);
void record_text(Record *record, const char *name, const char *text);

const Field *record_find(const Record *record, const char *name);

/* The field's data if it has this type and shape, or else NULL. */
const void *record_data(const Record *record, const char *name, FieldType type, Shape shape);

/* The elements of a field; 0 where there is none. */
size_t record_count(const Record *record, const char *name);

/* The elements of a text field, listed in the record's arena; NULL unless there are `count`. */
const char **record_texts(Record *record, const char *name, size_t count);

/* An element of a numeric field. */
double field_number(const Field *field, size_t index);

/* A scalar by name; NaN or "" where there is none. */
double record_get_number(const Record *record, const char *name);
const char *record_get_text(const Record *record, const char *name);

void record_free(Record *record);

#endif

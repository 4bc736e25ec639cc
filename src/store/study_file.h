/* The HDF5 file of a study; docs/study-file.md has its layout. */
#ifndef STORE_STUDY_FILE_H
#define STORE_STUDY_FILE_H

#include "base/error.h"
#include "store/table.h"

#include <hdf5.h>

enum { FORMAT_VERSION = 1 };

typedef struct StudyFile {
    hid_t id;
    const char *name; /* in messages */
} StudyFile;

/* Refuses a file that is not a study or has a newer format. Takes no lock: a published file never changes. */
uf_status study_file_open(StudyFile *file, const char *path, uf_error *error);

/* Opens the unpublished copy of a study for writing, or makes a new study if `fresh`. */
uf_status study_file_edit(StudyFile *file, const char *path, const char *name, bool fresh, uf_error *error);

/* Returns `status`, or if that is UF_OK whether everything reached the file. Harmless after a failed open. */
uf_status study_file_close(StudyFile *file, uf_status status, uf_error *error);

/* A section is "runs", "problems" or "trials". */
bool study_file_has(const StudyFile *file, const char *section, const char *name);

/* Reads these fields of a group, or with NULL all of them. */
#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})
uf_status study_file_read(const StudyFile *file, const char *section, const char *name,
                          const char *const *fields, Record *record, uf_error *error);

/* Adds or replaces attributes of a group. */
uf_status study_file_annotate(const StudyFile *file, const char *section, const char *name,
                              const Record *attributes, uf_error *error);

/* Replaces the group by the fields of `count` records. */
uf_status study_file_write(const StudyFile *file, const char *section, const char *name,
                           const Record *records, int count, uf_error *error);

/* Into an empty table. */
uf_status study_file_read_results(const StudyFile *file, Table *table, uf_error *error);
uf_status study_file_write_results(const StudyFile *file, const Table *table, uf_error *error);

/* What `keep_weights` is about: the matrices by layer. */
static inline bool field_is_weights(const Field *field) {
    return field->shape.rank == 3;
}

/* The messages for a failed read and a failed write. */
uf_status study_file_damaged(const StudyFile *file, const char *part, uf_error *error);
uf_status study_file_unwritable(const StudyFile *file, uf_error *error);

#endif

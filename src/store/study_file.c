#include "store/study_file.h"

#include "base/common.h"
#include "store/hdf5_record.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char FORMAT[] = "unfold-study";

typedef struct GroupPath {
    char text[128];
} GroupPath;

static GroupPath group_path(const char *section, const char *name) {
    GroupPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", section, name);
    return path;
}

uf_status study_file_damaged(const StudyFile *file, const char *part, uf_error *error) {
    return BAD_INPUT(error, "%s: cannot read /%s: it is missing or damaged", file->name, part);
}

uf_status study_file_unwritable(const StudyFile *file, uf_error *error) {
    return FAILED(error, "cannot write %s: %s", file->name, errno ? strerror(errno) : "HDF5 failed");
}

/* No locks, which fail on NFS and Lustre; and a small metadata cache, so that memory stays flat. */
static hid_t access_properties(void) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pset_file_locking(access, false, true);
    H5Pget_mdc_config(access, &cache);
    cache.set_initial_size = true;
    cache.initial_size = cache.min_size = cache.max_size = 1 << 19;
    H5Pset_mdc_config(access, &cache);
    return access;
}

uf_status study_file_open(StudyFile *file, const char *path, uf_error *error) {
    *file = (StudyFile){H5I_INVALID_HID, path};
    if (access(path, R_OK) != 0)
        return BAD_INPUT(error, "cannot read %s: %s", path, strerror(errno));
    hid_t properties = access_properties();
    file->id = H5Fopen(path, H5F_ACC_RDONLY, properties);
    H5Pclose(properties);
    Record root = {0};
    bool is_study = file->id >= 0 && hdf5_read_field(file->id, "@format", &root) &&
                    hdf5_read_field(file->id, "@format_version", &root) &&
                    strcmp(record_get_text(&root, "@format"), FORMAT) == 0;
    double version = record_get_number(&root, "@format_version");
    record_free(&root);
    if (!is_study)
        return study_file_close(
            file, BAD_INPUT(error, "%s is not an unfold study, or is damaged; it was left alone", path),
            error);
    if (!(version <= FORMAT_VERSION))
        return study_file_close(
            file,
            BAD_INPUT(error, "%s has format version %g, newer than this unfold's %d; it was left alone", path,
                      version, FORMAT_VERSION),
            error);
    return UF_OK;
}

static bool write_root(hid_t file) {
    static const char *const sections[] = {"runs", "problems", "trials"};
    int64_t version = FORMAT_VERSION;
    bool written =
        hdf5_write_field(file, &(Field){.name = "@format", .type = FIELD_TEXT, .data = (void *)FORMAT}) &&
        hdf5_write_field(file, &(Field){.name = "@format_version", .type = FIELD_INT64, .data = &version});
    for (int i = 0; i < COUNT(sections); i++)
        written =
            H5Gclose(H5Gcreate2(file, sections[i], H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0 && written;
    return written;
}

/* The superblock keeps the 1.8 format, since with a later one a notebook that opens the file for writing
 * marks it as unreadable to others. The arrays get the 1.10 format, whose chunk index is a tenth of the size.
 */
uf_status study_file_edit(StudyFile *file, const char *path, const char *name, bool fresh, uf_error *error) {
    hid_t properties = access_properties();
    H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V110);
    errno = 0;
    *file = (StudyFile){fresh ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, properties)
                              : H5Fopen(path, H5F_ACC_RDWR, properties),
                        name};
    H5Pclose(properties);
    if (file->id < 0 || H5Fset_libver_bounds(file->id, H5F_LIBVER_V110, H5F_LIBVER_V110) < 0 ||
        (fresh && !write_root(file->id)))
        return study_file_close(file, study_file_unwritable(file, error), error);
    return UF_OK;
}

uf_status study_file_close(StudyFile *file, uf_status status, uf_error *error) {
    if (file->id >= 0 && H5Fclose(file->id) < 0 && !status)
        status = study_file_unwritable(file, error);
    file->id = H5I_INVALID_HID;
    return status;
}

bool study_file_has(const StudyFile *file, const char *section, const char *name) {
    return file->id >= 0 && H5Lexists(file->id, group_path(section, name).text, H5P_DEFAULT) > 0;
}

uf_status study_file_read(const StudyFile *file, const char *section, const char *name,
                          const char *const *fields, Record *record, uf_error *error) {
    GroupPath path = group_path(section, name);
    hid_t group = H5Gopen2(file->id, path.text, H5P_DEFAULT);
    bool read = group >= 0 && (fields || hdf5_read_record(group, record));
    for (; read && fields && *fields; fields++)
        read = hdf5_read_field(group, *fields, record);
    H5Gclose(group);
    return read                   ? UF_OK
           : record->arena.failed ? OUT_OF_MEMORY(error)
                                  : study_file_damaged(file, path.text, error);
}

uf_status study_file_annotate(const StudyFile *file, const char *section, const char *name,
                              const Record *attributes, uf_error *error) {
    hid_t group = H5Gopen2(file->id, group_path(section, name).text, H5P_DEFAULT);
    bool written = group >= 0;
    for (const Field *field = attributes->first; field && written; field = field->next)
        written = (H5Aexists(group, field->name + 1) <= 0 || H5Adelete(group, field->name + 1) >= 0) &&
                  hdf5_write_field(group, field);
    written = H5Gclose(group) >= 0 && written;
    return attributes->arena.failed ? OUT_OF_MEMORY(error)
           : written                ? UF_OK
                                    : study_file_unwritable(file, error);
}

uf_status study_file_write(const StudyFile *file, const char *section, const char *name,
                           const Record *records, int count, uf_error *error) {
    GroupPath path = group_path(section, name);
    if (study_file_has(file, section, name))
        H5Ldelete(file->id, path.text, H5P_DEFAULT);
    hid_t group = H5Gcreate2(file->id, path.text, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool written = group >= 0;
    for (int i = 0; i < count; i++)
        for (const Field *field = records[i].first; field && written; field = field->next)
            written = hdf5_write_field(group, field);
    written = H5Gclose(group) >= 0 && written;
    return written ? UF_OK : study_file_unwritable(file, error);
}

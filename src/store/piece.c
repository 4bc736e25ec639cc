/* The format, little-endian:  Header, then for each record: RecordHeader, then for each field: FieldHeader,
 * the name, the data. The name and the data are each padded to 8 bytes. */
#include "store/piece.h"

#include "io/atomic_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

static const char MAGIC[8] = "UFPIECE2";

/* Not zero, so that the zeros that a power cut leaves do not pass for an empty record. */
enum { CHECKSUM_START = 1 };

typedef struct Header {
    char magic[8];
    uint64_t file_bytes;
} Header;

typedef struct RecordHeader {
    uint64_t bytes, checksum; /* of the fields */
} RecordHeader;

typedef struct FieldHeader {
    uint32_t type, rank;
    uint64_t size[MAX_RANK], name_bytes, data_bytes;
} FieldHeader;

static uint64_t padded(uint64_t bytes) {
    return (bytes + 7) & ~(uint64_t)7;
}

/* Writes to the file if there is one, and otherwise adds to the header. */
static void emit(const void *data, size_t bytes, FILE *file, RecordHeader *header) {
    static const Bytef zeros[8];
    size_t padding = padded(bytes) - bytes;
    if (file) {
        fwrite(data, 1, bytes, file);
        fwrite(zeros, 1, padding, file);
    } else {
        header->checksum = crc32_z(crc32_z(header->checksum, data, bytes), zeros, padding);
        header->bytes += bytes + padding;
    }
}

static void emit_fields(const Record *record, FILE *file, RecordHeader *header) {
    for (const Field *field = record->first; field; field = field->next) {
        const size_t *size = field->shape.size;
        FieldHeader front = {field->type,
                             field->shape.rank,
                             {size[0], size[1], size[2]},
                             strlen(field->name) + 1,
                             field->bytes};
        emit(&front, sizeof front, file, header);
        emit(field->name, front.name_bytes, file, header);
        emit(field->data, field->bytes, file, header);
    }
}

static void write_records(FILE *file, const Record *records, int count) {
    Header header = {.file_bytes = sizeof header + count * sizeof(RecordHeader)};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    for (int i = 0; i < count; i++)
        for (const Field *field = records[i].first; field; field = field->next)
            header.file_bytes += sizeof(FieldHeader) + padded(strlen(field->name) + 1) + padded(field->bytes);
    fwrite(&header, sizeof header, 1, file);
    for (int i = 0; i < count; i++) {
        RecordHeader front = {0, CHECKSUM_START};
        emit_fields(&records[i], NULL, &front);
        fwrite(&front, sizeof front, 1, file);
        emit_fields(&records[i], file, &front);
    }
}

uf_status piece_write(const char *path, const Record *records, int count, bool durable, uf_error *error) {
    for (int i = 0; i < count; i++)
        if (records[i].arena.failed)
            return OUT_OF_MEMORY(error);
    AtomicFile piece;
    if (atomic_file_begin(&piece, path, error))
        return UF_FAILED;
    FILE *file = fopen(piece.temporary, "r+b");
    bool written = false;
    if (file) {
        write_records(file, records, count);
        written = !ferror(file);
        written = fclose(file) == 0 && written;
    }
    if (written && durable)
        return atomic_file_publish(&piece, error);
    if (written && rename(piece.temporary, path) == 0)
        return UF_OK;
    error_format(error, "cannot write %s: %s", path, strerror(errno));
    atomic_file_discard(&piece);
    return UF_FAILED;
}

/* The checksum has vouched for the bytes. */
static void link_fields(Record *record, char *at, const char *end) {
    while (at < end) {
        const FieldHeader *front = (const FieldHeader *)at;
        char *name = at + sizeof *front, *data = name + padded(front->name_bytes);
        Shape shape = {(int)front->rank, {front->size[0], front->size[1], front->size[2]}};
        record_link(record, name, front->type, shape, data, front->data_bytes);
        at = data + padded(front->data_bytes);
    }
}

static uf_status read_records(FILE *file, Record *records, int count) {
    Header header;
    struct stat status;
    if (fread(&header, sizeof header, 1, file) != 1 || memcmp(header.magic, MAGIC, sizeof MAGIC) != 0 ||
        fstat(fileno(file), &status) != 0 || header.file_bytes != (uint64_t)status.st_size)
        return UF_BAD_INPUT;
    for (int i = 0; i < count; i++) {
        RecordHeader front;
        if (fread(&front, sizeof front, 1, file) != 1 || front.bytes > header.file_bytes)
            return UF_BAD_INPUT;
        char *fields = ARENA_NEW(&records[i].arena, char, front.bytes);
        if (fields && (fread(fields, 1, front.bytes, file) != front.bytes ||
                       crc32_z(CHECKSUM_START, (const Bytef *)fields, front.bytes) != front.checksum))
            return UF_BAD_INPUT;
        if (fields)
            link_fields(&records[i], fields, fields + front.bytes);
        if (records[i].arena.failed)
            return UF_FAILED;
    }
    return UF_OK;
}

uf_status piece_read(const char *path, Record *records, int count, uf_error *error) {
    FILE *file = fopen(path, "rb");
    uf_status status = file ? read_records(file, records, count) : UF_FAILED;
    if (file && ferror(file))
        status = UF_FAILED;
    if (status == UF_FAILED)
        error_format(error, "cannot read %s: %s", path, strerror(errno));
    else if (status)
        error_format(error, "%s is damaged", path);
    if (file)
        fclose(file);
    return status;
}

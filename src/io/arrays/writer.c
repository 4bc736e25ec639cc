#include "io/arrays/writer.h"

#include "base/common.h"
#include "base/error.h"
#include "io/arrays/frames.h"
#include "io/arrays/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { RUN_VALUES = 4096, FRAME_BYTES = 8192 };

typedef struct OutputFormat {
    const char *extension;
    ArrayFormat format;
    char separator;
} OutputFormat;

static const OutputFormat FORMATS[] = {
    {".npy", FORMAT_NPY, 0},     {".h5", FORMAT_HDF5, 0},     {".hdf5", FORMAT_HDF5, 0},
    {".mat", FORMAT_MAT, 0},     {".csv", FORMAT_TABLE, ','}, {".tsv", FORMAT_TABLE, '\t'},
    {".txt", FORMAT_TABLE, ' '},
};

static const OutputFormat *format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < COUNT(FORMATS); i++)
        if (strcasecmp(dot, FORMATS[i].extension) == 0)
            return &FORMATS[i];
    return NULL;
}

static size_t extent(ArrayShape shape, ArrayAxis axis) {
    return axis == shape.axis ? shape.samples : shape.length;
}

static uf_status cannot_write(const ArrayWriter *writer, uf_error *error) {
    return FAILED(error, "cannot write %s: %s", writer->file.path, strerror(errno));
}

/* HDF5 crashes at exit once it has failed to close a file, so find out beforehand whether there is room. */
static bool has_room(const ArrayWriter *writer) {
    size_t bytes = writer->shape.samples * writer->shape.length * sizeof(float) + FRAME_BYTES;
    errno = posix_fallocate(writer->descriptor, 0, (off_t)bytes);
    return (errno == 0 || errno == EOPNOTSUPP) && ftruncate(writer->descriptor, 0) == 0;
}

static bool write_frame(ArrayWriter *writer, ArrayFormat format, const char *name) {
    const char *path = writer->file.temporary;
    size_t rows = extent(writer->shape, AXIS_ROWS), columns = extent(writer->shape, AXIS_COLUMNS);
    int rank = writer->shape.flat && columns == 1 ? 1 : 2;
    writer->lines = format == FORMAT_NPY   ? writer->shape.axis
                    : format == FORMAT_MAT ? AXIS_COLUMNS
                                           : AXIS_ROWS;
    switch (format) {
    case FORMAT_NPY: writer->start = frame_npy(path, rank, rows, columns, writer->lines); break;
    case FORMAT_MAT: writer->start = frame_mat(path, name, rows, columns); break;
    case FORMAT_HDF5: writer->start = frame_hdf5(path, name, rank, rows, columns); break;
    default: return true;
    }
    return writer->start > 0;
}

uf_status array_writer_begin(ArrayWriter *writer, const char *path, const char *name, ArrayShape shape,
                             uf_error *error) {
    *writer = (ArrayWriter){.shape = shape, .descriptor = -1};
    const OutputFormat *format = format_of(path);
    if (!format)
        return BAD_INPUT(
            error, "cannot write %s: its name must end in .npy, .h5, .hdf5, .mat, .csv, .tsv or .txt", path);
    writer->separator = format->separator;
    uf_status status = atomic_file_begin(&writer->file, path, error);
    if (status != UF_OK)
        return status;
    writer->descriptor = open(writer->file.temporary, O_RDWR | O_CLOEXEC);
    if (writer->descriptor < 0 || !has_room(writer) || !write_frame(writer, format->format, name)) {
        status = cannot_write(writer, error);
        array_writer_discard(writer);
    }
    return status;
}

static bool write_values(const ArrayWriter *writer, size_t place, const float *values, size_t count) {
    return file_write_at(writer->descriptor, writer->start + place * sizeof *values, values,
                         count * sizeof *values);
}

static bool write_transposed(const ArrayWriter *writer, size_t first, size_t count, const float *block) {
    float run[RUN_VALUES];
    for (size_t done = 0; done < count; done += RUN_VALUES) {
        size_t size = MIN(count - done, RUN_VALUES);
        for (size_t j = 0; j < writer->shape.length; j++) {
            for (size_t i = 0; i < size; i++)
                run[i] = block[(done + i) * writer->shape.length + j];
            if (!write_values(writer, j * writer->shape.samples + first + done, run, size))
                return false;
        }
    }
    return true;
}

uf_status array_writer_write(ArrayWriter *writer, size_t first, size_t count, const float *block,
                             uf_error *error) {
    ArrayShape shape = writer->shape;
    if (first > shape.samples || count > shape.samples - first)
        return FAILED(error, "cannot write %s: it has only %zu samples", writer->file.path, shape.samples);
    writer->written += count;
    bool written = writer->lines == shape.axis
                       ? write_values(writer, first * shape.length, block, count * shape.length)
                       : write_transposed(writer, first, count, block);
    return written ? UF_OK : cannot_write(writer, error);
}

/* Nine digits give back the same float. A zero is written 0.0, so that no row can pass for a header. */
static bool print_values(const ArrayWriter *writer, FILE *stream) {
    size_t total = writer->shape.samples * writer->shape.length,
           columns = extent(writer->shape, AXIS_COLUMNS);
    float run[RUN_VALUES];
    for (size_t done = 0; done < total; done += RUN_VALUES) {
        size_t size = MIN(total - done, RUN_VALUES);
        if (!file_read_at(writer->descriptor, done * sizeof *run, run, size * sizeof *run) || ferror(stream))
            return false;
        for (size_t i = 0; i < size; i++) {
            if (run[i] == 0)
                fputs_unlocked("0.0", stream);
            else
                fprintf(stream, "%.9g", run[i]);
            putc_unlocked((done + i + 1) % columns ? writer->separator : '\n', stream);
        }
    }
    return !ferror(stream);
}

/* The binary values stay readable through the descriptor while the text takes their file's name. */
static bool convert_to_text(const ArrayWriter *writer) {
    FILE *stream = unlink(writer->file.temporary) == 0 ? fopen(writer->file.temporary, "wx") : NULL;
    if (!stream)
        return false;
    bool printed = print_values(writer, stream);
    return fclose(stream) == 0 && printed;
}

uf_status array_writer_finish(ArrayWriter *writer, uf_error *error) {
    uf_status status = UF_OK;
    if (writer->written != writer->shape.samples)
        status = FAILED(error, "cannot write %s: it got %zu of its %zu samples", writer->file.path,
                        writer->written, writer->shape.samples);
    else if (writer->separator ? !convert_to_text(writer) : fsync(writer->descriptor) != 0)
        status = cannot_write(writer, error);
    if (status != UF_OK) {
        array_writer_discard(writer);
        return status;
    }
    close(writer->descriptor);
    return atomic_file_publish(&writer->file, error);
}

void array_writer_discard(ArrayWriter *writer) {
    if (writer->file.temporary[0] && writer->descriptor >= 0)
        close(writer->descriptor);
    atomic_file_discard(&writer->file);
}

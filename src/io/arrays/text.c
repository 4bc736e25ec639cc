#include "base/common.h"
#include "base/error.h"
#include "io/arrays/table.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { RELEASE_BYTES = 4 << 20, PROBE_BYTES = 16 };

void text_release(Text *text, const char *at) {
    for (; at - text->kept >= RELEASE_BYTES; text->kept += RELEASE_BYTES)
        madvise(text->kept, RELEASE_BYTES, MADV_DONTNEED);
}

static uf_status read_text(Array *array, const Source *source, char *bytes, uf_error *error) {
    if (memchr(bytes, '\0', MIN(source->size, PROBE_BYTES)))
        return BAD_INPUT(error,
                         "%s is UTF-16, compressed or of an unknown format; save tables as plain UTF-8 text",
                         source->path);
    size_t mark = source->size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    Text text = {{.at = bytes + mark, .end = bytes + source->size, .line = 1, .separator = SEPARATOR_BLANKS},
                 bytes};
    if (!libsvm_recognise(text.start))
        return table_read(array, &text, source, error);
    if (source->variable || source->request.label_column)
        return BAD_INPUT(error, "%s is a libsvm file, which has its own labels and no named columns",
                         source->path);
    return libsvm_read(array, &text, error);
}

uf_status text_open(Array *array, const Source *source, uf_error *error) {
    char *bytes = mmap(NULL, source->size, PROT_READ, MAP_PRIVATE, source->descriptor, 0);
    if (bytes == MAP_FAILED)
        return FAILED(error, "cannot read %s: %s", source->path, strerror(errno));
    uf_status status = read_text(array, source, bytes, error);
    munmap(bytes, source->size);
    return status;
}

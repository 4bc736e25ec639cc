#include "io/arrays/names.h"

#include "base/error.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void names_add(Buffer *pool, Cell cell) {
    const char *text = cell.text, *end = text + strnlen(text, cell.length), *quote = NULL;
    while (cell.quoted && (quote = memchr(text, '"', (size_t)(end - text))) && quote + 1 < end) {
        buffer_append(pool, text, (size_t)(quote + 1 - text));
        text = quote + 2;
    }
    buffer_append(pool, text, (size_t)(end - text));
    buffer_append(pool, "", 1);
}

void names_add_number(Buffer *pool, double value) {
    char text[32];
    snprintf(text, sizeof text, "%.15g", value + 0.0); /* -0 + 0 is 0 */
    buffer_append(pool, text, strlen(text) + 1);
}

void names_add_label(Buffer *pool, Cell cell) {
    double value = 0;
    if (cell_parse(cell, &value) == CELL_NUMBER)
        names_add_number(pool, value);
    else
        names_add(pool, cell);
}

/* Copies as far as the text is UTF-8, and returns the number of bytes that are left. */
static size_t copy_utf8(char *to, char *from, size_t size) {
    size_t room = size;
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
    return size;
}

uf_status names_unpack(const Buffer *pool, size_t rows, size_t columns, const char *file, Arena *arena,
                       const char ***names, uf_error *error) {
    char *text = ARENA_NEW(arena, char, pool->size + 1);
    *names = ARENA_NEW(arena, const char *, rows *columns);
    if (pool->failed || !text || !*names)
        return OUT_OF_MEMORY(error);
    size_t left = pool->size ? copy_utf8(text, pool->data, pool->size) : 0;
    if (left) {
        const char *last = memrchr(text, '\0', pool->size - left);
        return BAD_INPUT(error, "%s is not UTF-8, at the cell that starts '%.60s'; save it as UTF-8", file,
                         last ? last + 1 : text);
    }
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++, text += strlen(text) + 1)
            (*names)[j * rows + i] = text;
    return UF_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t names_distinct(const char **names, size_t count) {
    const char **sorted = count ? malloc(count * sizeof *sorted) : NULL;
    if (!sorted)
        return 0;
    memcpy(sorted, names, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_names);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += strcmp(sorted[i - 1], sorted[i]) != 0;
    free(sorted);
    return distinct;
}

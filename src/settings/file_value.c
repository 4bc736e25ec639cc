#include "settings/file_value.h"

#include <stdlib.h>

const char *file_value_pack(Arena *arena, const FileValue *value) {
    const FileContents *contents = &value->contents;
    return arena_printf(arena, "%d %d %s\n%s\n%s", contents->count, contents->length, contents->digest.text,
                        value->source, value->name);
}

const char *file_value_name(const char *text) {
    const char *last_break = strrchr(text, '\n');
    return last_break ? last_break + 1 : text;
}

FileValue file_value_unpack(const char *text) {
    FileValue value = {.name = file_value_name(text)};
    const char *source = strchr(text, '\n');
    if (!source++ || source == value.name)
        return value;
    char *digest = NULL;
    value.contents.count = (int)strtol(text, &digest, 10);
    value.contents.length = (int)strtol(digest, &digest, 10);
    snprintf(value.contents.digest.text, sizeof(Id), "%.*s", (int)(source - digest - 2), digest + 1);
    snprintf(value.source, sizeof value.source, "%.*s", (int)(value.name - source - 1), source);
    return value;
}

#include "io/csv.h"

#include <stdbool.h>
#include <string.h>

static bool looks_like_formula(const char *text) {
    text += strspn(text, " \n");
    if (*text == '+' || *text == '-')
        return text[1 + strspn(text + 1, "0123456789.")] != '\0';
    return *text && strchr("=@\t\r", *text);
}

void csv_write_text(FILE *stream, const char *text) {
    bool quoted = strpbrk(text, ",;\"\t\r\n") || *text == '#' || *text == ' ';
    if (quoted)
        fputc('"', stream);
    if (looks_like_formula(text))
        fputc('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    if (quoted)
        fputc('"', stream);
}

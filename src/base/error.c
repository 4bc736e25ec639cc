#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(uf_error *error, const char *format, ...) {
    if (!error)
        return;
    uf_error formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
}

#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append(Error *err, const char *detail) {
    size_t used = strlen(err->text);
    snprintf(err->text + used, sizeof err->text - used, ": %s", detail);
}

void error_set(Error *err, ErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    err->kind = kind;
}

void error_set_system(Error *err, const char *format, ...) {
    int code = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    append(err, strerror(code));
    err->kind = ERROR_DATA;
}

void error_set_place(Error *err, const char *format, ...) {
    Error inner = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    append(err, inner.text);
}

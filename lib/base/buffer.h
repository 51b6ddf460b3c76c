/* Bytes that grow at the end. A Buffer starts as {0}, and is emptied by setting its size to 0. */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    char *bytes;
    size_t size;
    size_t capacity;
} Buffer;

/* Room for `size` more bytes. The caller writes there, and adds what it used to the size. */
char *buffer_room(Buffer *buffer, size_t size);
void buffer_add(Buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* The contents followed by a NUL, valid until the buffer changes. */
const char *buffer_text(Buffer *buffer);
void buffer_free(Buffer *buffer);

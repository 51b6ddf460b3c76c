#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *buffer_room(Buffer *buffer, size_t size) {
    RESERVE(buffer->bytes, buffer->capacity, buffer->size + size);
    return buffer->bytes + buffer->size;
}

void buffer_add(Buffer *buffer, const void *bytes, size_t size) {
    if (size > 0) {
        memcpy(buffer_room(buffer, size), bytes, size);
        buffer->size += size;
    }
}

void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments) {
    OWNED char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    if (size < 0) {
        memory_exhausted();
    }
    buffer_add(buffer, text, (size_t)size);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(Buffer *buffer) {
    *buffer_room(buffer, 1) = '\0';
    return buffer->bytes;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

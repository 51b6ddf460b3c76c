/* The fields of file headers: little-endian integers at any address, and names of fixed width. */
#pragma once

#include "base/text.h"
#include "table/cell.h"

#include <stdint.h>
#include <string.h>

static inline uint16_t field_u16(const unsigned char *bytes) {
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline int16_t field_i16(const unsigned char *bytes) {
    return (int16_t)field_u16(bytes);
}

static inline uint32_t field_u32(const unsigned char *bytes) {
    return field_u16(bytes) | (uint32_t)field_u16(bytes + 2) << 16;
}

static inline uint64_t field_u64(const unsigned char *bytes) {
    return field_u32(bytes) | (uint64_t)field_u32(bytes + 4) << 32;
}

static inline bool field_starts(const unsigned char *bytes, size_t size, const char *signature) {
    return size >= strlen(signature) && memcmp(bytes, signature, strlen(signature)) == 0;
}

static inline bool field_contains(const unsigned char *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

/* Interned text: up to the first control byte, without the spaces around it. Writers put UTF-8 or
 * Latin-1 in such fields without saying which, so what is not the first is taken for the second. */
const char *field_text(const unsigned char *bytes, size_t width);
/* The same for little-endian UTF-16. */
const char *field_text_utf16(const unsigned char *bytes, size_t width);

/* The same for a message that may have several lines: all that comes before a NUL, as one line. */
const char *field_line(const unsigned char *bytes, size_t width);
/* What that line means as a cell. */
Cell field_label(const unsigned char *bytes, size_t width);

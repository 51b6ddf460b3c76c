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

/* Interned text: up to the first control byte, without the spaces around it. The encoding is the
 * one that the format prescribes, by its name in iconv. */
const char *field_text_in(const char *encoding, const unsigned char *bytes, size_t width);
/* The same for UTF-8, Latin-1 and little-endian UTF-16. */
const char *field_text(const unsigned char *bytes, size_t width);
const char *field_text_latin1(const unsigned char *bytes, size_t width);
const char *field_text_utf16(const unsigned char *bytes, size_t width);
/* And little-endian UTF-32, up to a NUL. */
const char *field_text_utf32(const unsigned char *bytes, size_t width);

/* A UTF-8 message that may have several lines: all that comes before a NUL, as one line. */
const char *field_line(const unsigned char *bytes, size_t width);
/* What that line means as a cell. */
Cell field_label(const unsigned char *bytes, size_t width);

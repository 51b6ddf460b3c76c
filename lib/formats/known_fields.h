/* Most fields of a long text table are short, and have been met before in their column. Looking
 * them up takes a few steps and no branch that could be mispredicted. */
#pragma once

#include "table/cell.h"

#include <stddef.h>

enum {
    KNOWN_BITS = 14,
    KNOWN_TEXT = 15,          /* bytes at most; 16 must be readable */
    KNOWN_COLUMNS = UINT8_MAX /* the first so many */
};

typedef struct {
    uint64_t key[2]; /* its text, padded with zeros, and in the last byte its column, from 1 */
    Cell cell;
} KnownField;

/* Starts as {0}, and is large. */
typedef struct {
    KnownField fields[1 << KNOWN_BITS];
    size_t misses[KNOWN_COLUMNS];
} KnownFields;

/* A column whose fields keep changing, as times do, would only push the others out. */
static inline bool known_fields_suit(const KnownFields *known, size_t column, size_t rows_read) {
    enum { FIRST_MISSES = 2048 };
    return column < KNOWN_COLUMNS && known->misses[column] < FIRST_MISSES + rows_read / 4;
}

/* The key of a field, and a cell for the caller to fill in. */
static inline KnownField known_field_of(const char *text, size_t size, size_t column) {
    static const unsigned char masks[32] = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
                                            0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
    uint64_t words[2];
    uint64_t kept[2];
    memcpy(words, text, sizeof words);
    memcpy(kept, masks + sizeof words - size, sizeof kept);
    return (KnownField){{words[0] & kept[0], (words[1] & kept[1]) | (uint64_t)(column + 1) << 56}};
}

static inline bool known_field_is(const KnownField *place, KnownField field) {
    return ((place->key[0] ^ field.key[0]) | (place->key[1] ^ field.key[1])) == 0;
}

/* Where that field is kept, or else would be: the first free place of the two that share its hash.
 */
static inline KnownField *known_fields_place(KnownFields *known, KnownField field) {
    const uint64_t mixed = field.key[0] ^ field.key[1] ^ field.key[1] << 5;
    const size_t first = mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KNOWN_BITS);
    KnownField *place = &known->fields[first];
    return __builtin_expect(known_field_is(place, field) || place->key[1] == 0, true)
               ? place
               : &known->fields[first ^ 1];
}

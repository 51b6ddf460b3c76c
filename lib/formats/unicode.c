#include "formats/unicode.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <utf8proc.h>

bool is_ascii(const void *bytes, size_t size) {
    uint64_t bits = 0;
    const unsigned char *at = bytes;
    for (uint64_t word; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        bits |= word;
    }
    while (size > 0) {
        bits |= at[--size];
    }
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

size_t letter_count(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += (*text & 0xc0) != 0x80;
    }
    return count;
}

/* Nothing below U+0300, whose first byte this is, changes under NFC. */
static bool may_compose(const char *text) {
    enum { FIRST_COMBINING_BYTE = 0xcc };
    while (*text != '\0' && (unsigned char)*text < FIRST_COMBINING_BYTE) {
        text++;
    }
    return *text != '\0';
}

const char *unicode_tidy(const char *text) {
    static const char space[] = "\u00a0";
    const size_t width = strlen(space);
    OWNED char *composed = NULL;
    if (may_compose(text)) {
        composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)text);
        text = composed != NULL ? composed : text;
    }
    while (strncmp(text, space, width) == 0) {
        text += width;
    }
    size_t size = strlen(text);
    while (size >= width && memcmp(text + size - width, space, width) == 0) {
        size -= width;
    }
    return intern_bytes(text, size);
}

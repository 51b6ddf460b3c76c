#include "formats/unicode.h"

#include "base/dynamic.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <utf8proc.h>

#define UTF8PROC_SYMBOLS(X) X(utf8proc_NFC)

static struct { UTF8PROC_SYMBOLS(DYNAMIC_FIELD) } utf8proc;

/* Nothing below U+0300, whose first byte this is, changes under NFC. */
static bool may_compose(const char *text) {
    enum { FIRST_COMBINING_BYTE = 0xcc };
    while (*text != '\0' && (unsigned char)*text < FIRST_COMBINING_BYTE) {
        text++;
    }
    return *text != '\0';
}

bool unicode_tidy(const char *text, const char **tidy, Error *err) {
    static const char space[] = "\u00a0";
    const size_t width = strlen(space);
    OWNED char *composed = NULL;
    if (may_compose(text)) {
        if (!DYNAMIC_LOAD(utf8proc, UTF8PROC_SYMBOLS, UTF8PROC_LIBRARY, err)) {
            return false;
        }
        composed = (char *)utf8proc.utf8proc_NFC((const utf8proc_uint8_t *)text);
        text = composed != NULL ? composed : text;
    }
    while (strncmp(text, space, width) == 0) {
        text += width;
    }
    size_t size = strlen(text);
    while (size >= width && memcmp(text + size - width, space, width) == 0) {
        size -= width;
    }
    *tidy = intern_bytes(text, size);
    return true;
}

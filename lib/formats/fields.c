#include "formats/fields.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <iconv.h>

static const char *intern_trimmed(const char *text, size_t size) {
    while (size > 0 && text[size - 1] == ' ') {
        size--;
    }
    while (size > 0 && text[0] == ' ') {
        text++;
        size--;
    }
    return intern_bytes(text, size);
}

/* As much as can be converted. `whole` says whether that is all. */
static const char *convert(const char *encoding, const unsigned char *bytes, size_t size,
                           bool *whole) {
    enum { GROWTH = 2 };
    size_t room = GROWTH * size;
    OWNED char *text = NEW(char, room + size + 1);
    char *to = text;
    char *from = memcpy(text + room, bytes, size);
    iconv_t converter = iconv_open("UTF-8", encoding);
    *whole = false;
    if ((intptr_t)converter != -1) {
        *whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
        iconv_close(converter);
    }
    return intern_trimmed(text, (size_t)(to - text));
}

const char *field_text(const unsigned char *bytes, size_t width) {
    size_t size = 0;
    bool ascii = true;
    for (; size < width && (bytes[size] >= ' ' || bytes[size] == '\t'); size++) {
        ascii = ascii && bytes[size] < 0x80;
    }
    if (ascii) {
        return intern_trimmed((const char *)bytes, size);
    }
    bool whole;
    const char *text = convert("UTF-8", bytes, size, &whole);
    return whole ? text : convert("ISO-8859-1", bytes, size, &whole);
}

const char *field_text_utf16(const unsigned char *bytes, size_t width) {
    size_t size = 0;
    while (size + 2 <= width && field_u16(bytes + size) >= ' ') {
        size += 2;
    }
    bool whole;
    return convert("UTF-16LE", bytes, size, &whole);
}

const char *field_line(const unsigned char *bytes, size_t width) {
    const size_t size = strnlen((const char *)bytes, size_min(width, MAX_LABEL_BYTES / 2));
    OWNED unsigned char *line = NEW(unsigned char, size + 1);
    for (size_t i = 0; i < size; i++) {
        line[i] = bytes[i] < ' ' ? ' ' : bytes[i];
    }
    return field_text(line, size);
}

Cell field_label(const unsigned char *bytes, size_t width) {
    const char *text = field_line(bytes, width);
    return cell_of_text(text);
}

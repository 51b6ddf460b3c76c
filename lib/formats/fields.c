#include "formats/fields.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <errno.h>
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

/* What is not text in that encoding becomes the replacement character. */
static const char *decode(const char *encoding, const unsigned char *bytes, size_t size) {
    static const char replacement[] = "\ufffd";
    size_t room = strlen(replacement) * size;
    OWNED char *text = NEW(char, room + size + 1);
    char *to = text;
    char *from = memcpy(text + room, bytes, size);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        memory_exhausted();
    }
    while (iconv(converter, &from, &size, &to, &room) == (size_t)-1 && errno != E2BIG) {
        to = mempcpy(to, replacement, strlen(replacement));
        room -= strlen(replacement);
        from++;
        size--;
    }
    iconv_close(converter);
    return intern_trimmed(text, (size_t)(to - text));
}

const char *field_text_in(const char *encoding, const unsigned char *bytes, size_t width) {
    size_t size = 0;
    bool ascii = true;
    for (; size < width && (bytes[size] >= ' ' || bytes[size] == '\t'); size++) {
        ascii = ascii && bytes[size] < 0x80;
    }
    return ascii ? intern_trimmed((const char *)bytes, size) : decode(encoding, bytes, size);
}

const char *field_text(const unsigned char *bytes, size_t width) {
    return field_text_in("UTF-8", bytes, width);
}

const char *field_text_latin1(const unsigned char *bytes, size_t width) {
    return field_text_in("ISO-8859-1", bytes, width);
}

const char *field_text_utf16(const unsigned char *bytes, size_t width) {
    size_t size = 0;
    while (size + 2 <= width && field_u16(bytes + size) >= ' ') {
        size += 2;
    }
    return decode("UTF-16LE", bytes, size);
}

const char *field_text_utf32(const unsigned char *bytes, size_t width) {
    size_t size = 0;
    while (size + 4 <= width && field_u32(bytes + size) != 0) {
        size += 4;
    }
    return decode("UTF-32LE", bytes, size);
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

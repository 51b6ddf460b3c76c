#include "formats/numpy/array.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"
#include "formats/fields.h"

#include <ctype.h>

enum { AT_VERSION = 6, AT_HEADER_SIZE = 8, MAX_HEADER_BYTES = 1 << 20 };

bool npy_recognise(const unsigned char *head, size_t size) {
    return field_starts(head, size, "\x93NUMPY");
}

/* The header is a Python dictionary with three fixed keys, of which only the first can hold the
 * names of the others. "" when this one is not there. */
static const char *value_of(const char *header, const char *key, bool last) {
    const char *found = strstr(header, key);
    for (const char *later = found; last && later != NULL; later = strstr(later + 1, key)) {
        found = later;
    }
    return found != NULL ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

bool npy_read_type(const char *text, NpyType *type) {
    if (strspn(text, "<>|=") != 1 || strspn(text + 1, "biufSU") != 1) {
        return false;
    }
    const ElementKind whole = text[1] == 'i' ? ELEMENT_SIGNED : ELEMENT_UNSIGNED;
    const size_t count = size_min(strtoul(text + 2, NULL, 10), MAX_LABEL_BYTES);
    type->element = (Element){count * (text[1] == 'U' ? sizeof(uint32_t) : 1),
                              text[1] == 'f' ? ELEMENT_FLOAT : whole, text[0] == '>'};
    type->is_text = text[1] == 'S' || text[1] == 'U';
    type->is_wide = text[1] == 'U';
    return type->is_text ? count > 0 && count < MAX_LABEL_BYTES : element_is_known(type->element);
}

static bool read_shape(Npy *npy, const char *text) {
    static const char between[] = "(, L";
    for (text += strspn(text, between); isdigit((unsigned char)*text); npy->rank++) {
        if (npy->rank == COUNT_OF(npy->shape)) {
            return false;
        }
        char *end;
        npy->shape[npy->rank] = (size_t)strtol(text, &end, 10);
        text = end + strspn(end, between);
    }
    return *text == ')' && (npy->rank > 0 || npy->fields != NULL);
}

bool npy_read_header(Npy *npy, Input *input, Error *err) {
    *npy = (Npy){.input = input};
    unsigned char start[AT_HEADER_SIZE + sizeof(uint32_t)];
    if (!input_read_at(input, 0, start, sizeof start, err)) {
        return false;
    }
    const bool wide = start[AT_VERSION] > 1;
    const size_t size =
        wide ? field_u32(start + AT_HEADER_SIZE) : field_u16(start + AT_HEADER_SIZE);
    npy->offset = (off_t)(AT_HEADER_SIZE + (wide ? sizeof(uint32_t) : sizeof(uint16_t)) + size);
    if (!npy_recognise(start, sizeof start) || size > MAX_HEADER_BYTES ||
        npy->offset > input->size) {
        return FAIL_IN(input, err, "its .npy header is damaged");
    }
    OWNED char *header = NEW(char, size + 1);
    if (!input_read_at(input, npy->offset - (off_t)size, header, size, err)) {
        return false;
    }
    const char *description = value_of(header, "descr", false);
    NpyType type = {{1, ELEMENT_UNSIGNED, false}};
    if (description[0] == '[') {
        npy->fields = field_text_in(start[AT_VERSION] > 2 ? "UTF-8" : "ISO-8859-1",
                                    (const unsigned char *)description, strlen(description));
    } else if (!npy_read_type(description, &type) || type.is_wide) {
        return FAIL_IN(input, err, "it is not an array of integers, float32 or float64");
    }
    npy->element = type.element;
    npy->is_text = type.is_text;
    if (!read_shape(npy, value_of(header, "shape", true))) {
        return FAIL_IN(input, err, "it is not an array of one or two dimensions");
    }
    npy->fortran_order = value_of(header, "fortran_order", true)[0] == 'T';
    npy->count = (size_t)(input->size - npy->offset) / npy->element.size;
    return true;
}

bool npy_open(Npy *npy, const char *path, Error *err) {
    *npy = (Npy){0};
    if (!path_exists(path)) {
        return true;
    }
    npy->input = input_open(path, NULL, err);
    return npy->input != NULL && (npy->input->size == 0 || npy_read_header(npy, npy->input, err));
}

void npy_close(Npy *npy) {
    input_close(npy->input);
}

bool npy_read_numbers(const Npy *npy, size_t first, size_t count, double *values, Error *err) {
    const size_t size = npy->element.size;
    if (count == 0) {
        return true;
    }
    if (npy->is_text || npy->fields != NULL) {
        return FAIL_IN(npy->input, err, "it holds text or records, and not numbers");
    }
    if (!input_read_at(npy->input, npy->offset + (off_t)(first * size), values, count * size,
                       err)) {
        return false;
    }
    elements_to_doubles(npy->element, values, count);
    return true;
}

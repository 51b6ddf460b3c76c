/* Each variable is unpacked in one step, and its arrays point into those bytes. */
#include "formats/matlab/level5.h"

#include "base/scalar.h"
#include "formats/fields.h"
#include "formats/matlab/mat_array.h"

#include <libdeflate.h>
#include <zlib.h>

enum {
    HEAD_BYTES = 1024,   /* of a variable, which hold its name */
    MOST_PACKING = 1032, /* that deflate can reach */
    COMPLEX_FLAG = 0x800,
};

typedef struct {
    unsigned char *at;
    size_t left;
} Bytes;

static bool take_element(Bytes *bytes, uint32_t *type, Bytes *data) {
    if (bytes->left < MAT_TAG_BYTES) {
        return false;
    }
    const size_t short_size = field_u16(bytes->at + 2);
    const size_t tag = short_size > 0 ? MAT_TAG_BYTES / 2 : MAT_TAG_BYTES;
    *type = field_u16(bytes->at);
    *data = (Bytes){bytes->at + tag, short_size > 0 ? short_size : field_u32(bytes->at + 4)};
    const size_t size = tag + data->left;
    const size_t padded = size_min(size + -size % MAT_TAG_BYTES, bytes->left);
    *bytes = (Bytes){bytes->at + padded, bytes->left - padded};
    return size <= padded && short_size <= MAT_TAG_BYTES / 2;
}

/* The class, the dimensions and the name. An opaque object has no dimensions. */
static bool take_heading(Bytes *bytes, MatArray *array, Bytes *name) {
    uint32_t type;
    Bytes flags;
    Bytes sizes = {0};
    if (!take_element(bytes, &type, &flags) || flags.left < sizeof(uint32_t) ||
        (flags.at[0] != MX_OPAQUE && !take_element(bytes, &type, &sizes))) {
        return false;
    }
    mat_set_class(array, flags.at[0], (field_u32(flags.at) & COMPLEX_FLAG) != 0);
    for (size_t i = 0; i < sizes.left / sizeof(uint32_t); i++) {
        mat_add_dimension(array, i, field_u32(sizes.at + i * sizeof(uint32_t)));
    }
    return take_element(bytes, &type, name);
}

static bool take_field_names(Bytes *bytes, MatArray *array) {
    uint32_t type;
    Bytes width;
    Bytes names;
    if (!take_element(bytes, &type, &width) || width.left != sizeof(uint32_t) ||
        !take_element(bytes, &type, &names)) {
        return false;
    }
    const size_t size = field_u32(width.at);
    array->field_count = size > 0 ? names.left / size : 0;
    array->fields = NEW(const char *, array->field_count);
    for (size_t i = 0; i < array->field_count; i++) {
        array->fields[i] = field_text(names.at + i * size, size);
    }
    return true;
}

static bool take_array(Bytes *bytes, MatArray *array, size_t depth);

static bool take_items(Bytes *bytes, MatArray *array, size_t depth) {
    array->field_count = 1;
    if ((array->kind == MAT_STRUCTURES && !take_field_names(bytes, array)) ||
        (array->field_count > 0 &&
         mat_count(array) > bytes->left / MAT_TAG_BYTES / array->field_count)) {
        return false;
    }
    const size_t count = mat_count(array) * array->field_count;
    array->items = NEW(MatArray, count);
    bool ok = depth < MAT_MAX_DEPTH;
    for (size_t i = 0; ok && i < count; i++) {
        ok = take_array(bytes, &array->items[i], depth + 1);
    }
    return ok;
}

/* Some writers get an array's size wrong, so that is used only to skip what is not read. */
static bool take_array(Bytes *bytes, MatArray *array, size_t depth) {
    if (bytes->left < MAT_TAG_BYTES || field_u32(bytes->at) != MI_MATRIX) {
        return false;
    }
    uint32_t type;
    Bytes data;
    Bytes inside = {bytes->at + MAT_TAG_BYTES, bytes->left - MAT_TAG_BYTES};
    if (field_u32(bytes->at + 4) > 0 && !take_heading(&inside, array, &data)) {
        return false;
    }
    if (field_u32(bytes->at + 4) == 0 || array->kind == MAT_OBJECT ||
        array->kind == MAT_UNSUPPORTED) {
        return take_element(bytes, &type, &data);
    }
    *bytes = inside;
    return array->kind == MAT_CELLS || array->kind == MAT_STRUCTURES
               ? take_items(bytes, array, depth)
               : take_element(bytes, &type, &data) && mat_set_data(array, type, data.at, data.left);
}

/* A variable, as the file holds it. */
typedef struct {
    off_t offset;
    size_t size;
    bool packed;
    size_t unpacked_size;
    const char *name; /* NULL if it is damaged */
} StoredVariable;

/* libdeflate is twice as fast as zlib, but cannot stop part way. */
static size_t unpack_head(unsigned char *packed, size_t size, unsigned char *head) {
    z_stream stream = {
        .next_in = packed, .avail_in = (uInt)size, .next_out = head, .avail_out = HEAD_BYTES};
    if (inflateInit(&stream) != Z_OK) {
        memory_exhausted();
    }
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return stream.total_out;
}

static bool find_variable(const Input *input, off_t offset, StoredVariable *variable, Error *err) {
    unsigned char stored[4 * HEAD_BYTES];
    unsigned char unpacked[HEAD_BYTES];
    if (!input_read_at(input, offset, stored, MAT_TAG_BYTES, err)) {
        return false;
    }
    *variable = (StoredVariable){offset, MAT_TAG_BYTES + (size_t)field_u32(stored + 4),
                                 field_u32(stored) == MI_COMPRESSED};
    if (offset + (off_t)variable->size > input->size) {
        return FAIL_IN(input, err, "the file is cut short");
    }
    Bytes head = {stored, size_min(variable->size, sizeof stored)};
    if (!input_read_at(input, offset, stored, head.left, err)) {
        return false;
    }
    if (variable->packed) {
        head = (Bytes){unpacked,
                       unpack_head(stored + MAT_TAG_BYTES, head.left - MAT_TAG_BYTES, unpacked)};
    }
    Bytes name;
    if (head.left > MAT_TAG_BYTES &&
        take_heading(&(Bytes){head.at + MAT_TAG_BYTES, head.left - MAT_TAG_BYTES}, &(MatArray){0},
                     &name)) {
        variable->name = field_text(name.at, name.left);
        variable->unpacked_size =
            size_min(MAT_TAG_BYTES + (size_t)field_u32(head.at + 4), MOST_PACKING * variable->size);
    }
    return variable->name != NULL ||
           FAIL_IN(input, err, "it is damaged at byte %jd", (intmax_t)offset);
}

/* Replaces the bytes, with none if they are damaged. */
static void unpack(Bytes *bytes, size_t size) {
    OWNED unsigned char *packed = bytes->at;
    struct libdeflate_decompressor *unpacker = libdeflate_alloc_decompressor();
    if (unpacker == NULL) {
        memory_exhausted();
    }
    bytes->at = memory_resize(NULL, size, 1);
    if (libdeflate_zlib_decompress(unpacker, packed + MAT_TAG_BYTES, bytes->left - MAT_TAG_BYTES,
                                   bytes->at, size, &bytes->left) != LIBDEFLATE_SUCCESS) {
        bytes->left = 0;
    }
    libdeflate_free_decompressor(unpacker);
}

static bool read_variable(const Input *input, const StoredVariable *variable, MatVisitor visitor,
                          Error *err) {
    Bytes bytes = {memory_resize(NULL, variable->size, 1), variable->size};
    const bool read = input_read_at(input, variable->offset, bytes.at, bytes.left, err);
    if (read && variable->packed) {
        unpack(&bytes, variable->unpacked_size);
    }
    void *storage = bytes.at;
    OWNED_BY(mat_array_free) MatArray array = {0};
    if (!read || !take_array(&bytes, &array, 0)) {
        free(storage);
        return read && FAIL_IN(input, err, "its variable '%s' is damaged", variable->name);
    }
    visitor.take(visitor.context, variable->name, &array, storage);
    return true;
}

/* The contents of objects come last, in a variable without a name. */
bool level5_read(const Input *input, MatVisitor visitor, Error *err) {
    StoredVariable variable;
    for (off_t offset = MAT_HEADER_BYTES; offset < input->size; offset += (off_t)variable.size) {
        if (!find_variable(input, offset, &variable, err) ||
            (variable.name[0] != '\0' && visitor.wants(visitor.context, variable.name) &&
             !read_variable(input, &variable, visitor, err))) {
            return false;
        }
    }
    return true;
}

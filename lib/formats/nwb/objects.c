#include "formats/nwb/objects.h"

#include "base/buffer.h"
#include "base/entropy.h"

const char *nwb_identifier(void) {
    uint16_t part[8] = {0};
    entropy_fill(part, sizeof part);
    return intern_format("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", part[0], part[1], part[2],
                         part[3] & 0xfff, (part[4] & 0x3fff) | 0x8000, part[5], part[6], part[7]);
}

const char *nwb_name(const char *name) {
    OWNED_BY(buffer_free) Buffer safe = {0};
    for (const char *at = *name && strcmp(name, ".") != 0 ? name : "_"; *at; at++) {
        buffer_add(&safe, strchr("/:", *at) ? "_" : at, 1);
    }
    return intern(buffer_text(&safe));
}

void nwb_text(Hierarchy *file, const char *path, const char *attribute, const char *text) {
    hierarchy_attribute(file, path, attribute, SINGLE_TEXT(file, text));
}

void nwb_type(Hierarchy *file, const char *path, const char *space, const char *type,
              const char *description) {
    nwb_text(file, path, "namespace", space);
    nwb_text(file, path, "neurodata_type", type);
    nwb_text(file, path, "object_id", nwb_identifier());
    if (description) {
        nwb_text(file, path, "description", description);
    }
}

void nwb_column(Hierarchy *file, const char *table, const char *name, const char *description,
                Array array) {
    const char *path = intern_format("%s/%s", table, name);
    hierarchy_dataset(file, path, array);
    nwb_type(file, path, NWB_COMMON, "VectorData", description);
}

void nwb_finish_table(Hierarchy *file, const char *table, const Names *columns, size_t row_count) {
    OWNED int32_t *ids = NEW(int32_t, row_count);
    for (size_t row = 0; row < row_count; row++) {
        ids[row] = (int32_t)row;
    }
    const char *path = intern_format("%s/id", table);
    hierarchy_dataset(file, path, ARRAY_OF(*hdf5.H5T_NATIVE_INT32_g, row_count, ids));
    nwb_type(file, path, NWB_COMMON, "ElementIdentifiers", NULL);
    hierarchy_attribute(file, table, "colnames",
                        ARRAY_OF(file->text, columns->count, columns->items));
}

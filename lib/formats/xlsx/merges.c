#include "formats/xlsx/merges.h"

#include "formats/xlsx/sheet.h"

#include <string.h>

struct MergedRange {
    size_t column;
    size_t top;
    size_t bottom;
};

/* From a reference such as A2:A5. */
static bool add_range(void *context, const char *name, const char **attributes, Error *err) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    (void)err;
    Merges *merges = context;
    const char *from = strcmp(name, "mergeCell") == 0 ? xml_attribute(attributes, "ref") : NULL;
    const char *to = from != NULL ? strchr(from, ':') : NULL;
    if (to != NULL) {
        to++;
        RESERVE(merges->ranges, merges->capacity, merges->count + 1);
        merges->ranges[merges->count++] = (MergedRange){
            sheet_column_of(from) - merges->margin, strtoul(from + strspn(from, letters), NULL, 10),
            strtoul(to + strspn(to, letters), NULL, 10)};
    }
    return true;
}

static int by_top(const void *left, const void *right) {
    const MergedRange *a = left;
    const MergedRange *b = right;
    return (a->top > b->top) - (a->top < b->top);
}

static bool read_ranges(Merges *merges, size_t width, Error *err) {
    zip_t *package = merges->workbook->package;
    merges->bottoms = NEW(size_t, width);
    merges->flags = NEW(bool, width);
    RESERVE(merges->ranges, merges->capacity, 1);
    if (package_mentions(package, merges->sheet->part, "mergeCell") &&
        !xml_read_whole(package, merges->sheet->part, (XmlHandlers){add_range}, merges, err)) {
        return false;
    }
    qsort(merges->ranges, merges->count, sizeof *merges->ranges, by_top);
    return true;
}

bool merges_find(Merges *merges, const Record *record, size_t width, size_t line_above,
                 const bool **flags, Error *err) {
    *flags = NULL;
    if (record->filled >= width || line_above == 0) {
        return true;
    }
    if (merges->bottoms == NULL && !read_ranges(merges, width, err)) {
        return false;
    }
    for (; merges->next < merges->count && merges->ranges[merges->next].top <= line_above;
         merges->next++) {
        const MergedRange range = merges->ranges[merges->next];
        if (range.column < width) {
            merges->bottoms[range.column] = range.bottom;
        }
    }
    for (size_t c = 0; c < width; c++) {
        merges->flags[c] = record->line <= merges->bottoms[c] && record_field_size(record, c) == 0;
    }
    *flags = merges->flags;
    return true;
}

void merges_free(Merges *merges) {
    free(merges->ranges);
    free(merges->bottoms);
    free(merges->flags);
}

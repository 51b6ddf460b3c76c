/* Readers whose files are built around the input, so that it reaches peck's own parsing and not
 * only checksums and tags. */
#include "base/memory.h"
#include "fuzz.h"

#include <zip.h>

static const ReadOptions defaults = {.rate = NAN, .gain = NAN, .block_ms = NAN, .alone = true};

void fuzz_workbook(Bytes input) {
    static const char *const parts[] = {"_rels/.rels",     "xl/_rels/workbook.xml.rels",
                                        "xl/workbook.xml", "xl/strings.xml",
                                        "xl/styles.xml",   "xl/worksheets/one.xml"};
    zip_t *package = zip_open("a.xlsx", ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const Bytes part = take_part(&input);
        zip_file_add(package, parts[i], zip_source_buffer(package, part.bytes, part.size, 0), 0);
        zip_set_file_compression(package, i, ZIP_CM_STORE, 0);
    }
    const int failed = zip_close(package);
    assert(!failed);
    Error err;
    check_reader(reader_open("a.xlsx", &defaults, &err));
}

void fuzz_medpc(Bytes input) {
    const Bytes file = take_part(&input);
    OWNED char *variables = text_of(take_part(&input));
    OWNED char *events = text_of(take_part(&input));
    ReadOptions options = defaults;
    options.events = events[0] != '\0' ? events : NULL;
    options.tick = 0.1;
    if (variables[0] != '\0') {
        names_split(&options.variables, variables, ',');
    }
    OWNED_BY(buffer_free) Buffer text = {0};
    buffer_add_text(&text, "File: MSN:\n");
    buffer_add(&text, file.bytes, file.size);
    put_file("box", (Bytes){text.bytes, text.size});
    Error err;
    check_reader(reader_open("box", &options, &err));
    names_free(&options.variables);
}

enum { MI_INT8 = 1, MI_UINT8 = 2, MI_INT32 = 5, MI_UINT32 = 6, MI_MATRIX = 14, NAME_BYTES = 32 };

static const char FIELD_NAMES[][NAME_BYTES] = {
    "RawEvents", "Trial", "States", "Events", "TrialStartTimestamp", "a", "b", "TrialEndTimestamp"};

static uint8_t take_byte(Bytes *input) {
    const uint8_t byte = input->size > 0 ? (uint8_t)*input->bytes++ : 0;
    input->size -= input->size > 0;
    return byte;
}

static void add_element(Buffer *file, uint32_t type, const void *bytes, size_t size) {
    buffer_add(file, (uint32_t[]){type, (uint32_t)size}, 8);
    buffer_add(file, size > 0 ? bytes : "", size);
    buffer_add(file, (char[8]){0}, -size % 8);
}

static const char *add_matrix(Buffer *file, Bytes *input, size_t depth);

/* The fields take their names from the first element. */
static void add_fields(Buffer *body, Bytes *input, size_t count, size_t depth) {
    const size_t field_count = 1 + (take_byte(input) + 3U) % 4;
    OWNED_BY(buffer_free) Buffer names = {0};
    OWNED_BY(buffer_free) Buffer values = {0};
    for (size_t i = 0; i < field_count * count; i++) {
        const char *name = add_matrix(&values, input, depth + 1);
        buffer_add(&names, name, i < field_count ? NAME_BYTES : 0);
    }
    buffer_add(body, (uint32_t[]){MI_INT32 | 4 << 16, NAME_BYTES}, 8);
    add_element(body, MI_INT8, names.bytes, names.size);
    buffer_add(body, values.size > 0 ? values.bytes : "", values.size);
}

/* A sound variable of version 5, from five bytes and those of what it holds. Returns its name. */
static const char *add_matrix(Buffer *file, Bytes *input, size_t depth) {
    enum { CELL = 1, STRUCTURE = 2, TEXT = 4, BYTES = 9, MOST_DEPTH = 7, MOST_SIDE = 5 };
    static const uint32_t classes[] = {BYTES, TEXT, CELL, STRUCTURE};
    const uint32_t class = classes[take_byte(input) % (depth < MOST_DEPTH ? 4 : 2)];
    const char *name = FIELD_NAMES[take_byte(input) % COUNT_OF(FIELD_NAMES)];
    const uint32_t rows = take_byte(input) % MOST_SIDE;
    const uint32_t columns = take_byte(input) % MOST_SIDE;
    const size_t count = (size_t)rows * columns;
    char values[MOST_SIDE * MOST_SIDE];
    memset(values, take_byte(input), sizeof values);
    OWNED_BY(buffer_free) Buffer body = {0};
    add_element(&body, MI_UINT32, (uint32_t[]){class, 0}, 8);
    add_element(&body, MI_INT32, (uint32_t[]){rows, columns}, 8);
    add_element(&body, MI_INT8, name, depth == 0 ? strlen(name) : 0);
    if (class == STRUCTURE) {
        add_fields(&body, input, count, depth);
    } else if (class != CELL) {
        add_element(&body, MI_UINT8, values, count);
    }
    for (size_t i = 0; class == CELL && i < count; i++) {
        add_matrix(&body, input, depth + 1);
    }
    add_element(file, MI_MATRIX, body.bytes, body.size);
    return name;
}

/* The header is fixed, since any other would hand the file to matio. */
void fuzz_level5(Bytes input) {
    OWNED_BY(buffer_free) Buffer file = {0};
    buffer_printf(&file, "%-124s%c\1IM", "MATLAB 5.0 MAT-file", 0);
    buffer_add(&file, input.size > 0 ? input.bytes : "", input.size);
    put_file("a.mat", (Bytes){file.bytes, file.size});
    Error err;
    check_reader(reader_open("a.mat", &defaults, &err));
}

void fuzz_matlab(Bytes input) {
    OWNED_BY(buffer_free) Buffer variables = {0};
    while (input.size > 0) {
        add_matrix(&variables, &input, 0);
    }
    fuzz_level5((Bytes){variables.bytes, variables.size});
}

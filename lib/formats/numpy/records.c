#include "formats/numpy/records.h"

#include "base/limits.h"
#include "formats/fields.h"

#include <ctype.h>

enum { BATCH_BYTES = 256 << 10 };

static void take_texts(NpyType type, const unsigned char *items, size_t count, Cell *cells) {
    const size_t size = type.element.size;
    for (size_t i = 0; i < count; i++, items += size) {
        if (i > 0 && memcmp(items, items - size, size) == 0) {
            cells[i] = cells[i - 1];
        } else {
            cells[i] = type.is_wide ? cell_of_text(field_text_utf32(items, size))
                                    : field_label(items, size);
        }
    }
}

/* The values of a field that starts at `bytes`, in this many records. The caller frees them. */
static Cell *take_field(const NpyRecords *self, size_t field, const unsigned char *bytes,
                        size_t rows) {
    const NpyType type = self->types[field];
    const size_t count = rows * self->fields[field].count;
    const size_t size = self->fields[field].count * type.element.size;
    Cell *cells = memory_resize(NULL, count, sizeof *cells);
    OWNED unsigned char *texts = type.is_text ? memory_new(rows, size) : NULL;
    unsigned char *items = type.is_text ? texts : (unsigned char *)cells;
    for (size_t row = 0; row < rows; row++) {
        if (size == sizeof *cells) {
            memcpy(items + row * size, bytes + row * self->size, sizeof *cells);
        } else {
            memcpy(items + row * size, bytes + row * self->size, size);
        }
    }
    if (type.is_text) {
        take_texts(type, items, count, cells);
        return cells;
    }
    elements_to_doubles(type.element, cells, count);
    for (size_t i = 0; i < count; i++) {
        cells[i] = cell_of_number(cells[i]);
    }
    return cells;
}

static size_t field_bytes(const NpyRecords *self, size_t field) {
    return self->fields[field].count * self->types[field].element.size;
}

static bool read_records(const NpyRecords *self, size_t count, unsigned char *records, Error *err) {
    Input *input = self->reader.input;
    if (self->column_rows == 0) {
        return input_read_at(input, self->offset, records, count * self->size, err);
    }
    const size_t item = field_bytes(self, 0);
    const size_t done = self->column_rows - self->left;
    const off_t first = self->offset - (off_t)(done * self->size);
    OWNED unsigned char *column = memory_new(count, item);
    for (size_t i = 0; i < self->field_count; i++) {
        const off_t at = first + (off_t)((i * self->column_rows + done) * item);
        if (!input_read_at(input, at, column, count * item, err)) {
            return false;
        }
        for (size_t row = 0; row < count; row++) {
            memcpy(records + row * self->size + i * item, column + row * item, item);
        }
    }
    return true;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    NpyRecords *self = (NpyRecords *)reader;
    Stream *stream = reader->catalogue.streams[0];
    Table *table = &stream->table;
    const size_t count = size_min(self->left, size_max(BATCH_BYTES / self->size, 1));
    *frame = count > 0 ? stream_frame(stream, FRAME_ROWS) : (Frame){.kind = FRAME_CLOSE};
    if (count == 0) {
        return true;
    }
    OWNED unsigned char *records = memory_resize(NULL, count, self->size);
    if (!read_records(self, count, records, err)) {
        return false;
    }
    table_drop_rows(table, table->row_count);
    table_extend(table, count, table->column_count);
    for (size_t i = 0, at = 0; i < self->field_count; at += field_bytes(self, i++)) {
        OWNED Cell *cells =
            array_is_list(&self->fields[i]) ? NULL : take_field(self, i, records + at, count);
        if (cells != NULL && !array_table_fill(table, &self->fields[i], cells, err)) {
            return FAIL_WITHIN(err, "%s", reader->name);
        }
    }
    self->offset += (off_t)(count * self->size);
    self->left -= count;
    reader->progress = (double)self->offset / (double)reader->input->size;
    return true;
}

static void release(Reader *reader) {
    free(((NpyRecords *)reader)->types);
    free(((NpyRecords *)reader)->fields);
}

static Table *start(NpyRecords *self, const Npy *npy) {
    self->reader.next = next;
    self->reader.release = release;
    self->offset = npy->offset;
    return &reader_start_table(&self->reader)->table;
}

static void add_field(NpyRecords *self, const char *name, NpyType type, size_t count) {
    const size_t field = self->field_count++;
    RESIZE(self->types, self->field_count)[field] = type;
    RESIZE(self->fields, self->field_count)
    [field] = (StoredArray){name, "", .count = count, .column = field};
    self->size += field_bytes(self, field);
}

/* Takes a Python string, and moves past it. NULL if there is none. */
static const char *take_string(const char **text) {
    const char *at = *text + strspn(*text, " ,");
    const char quote = *at;
    if (quote != '\'' && quote != '"') {
        return NULL;
    }
    OWNED_BY(buffer_free) Buffer string = {0};
    for (at++; *at != quote; at++) {
        const bool escaped = at[0] == '\\';
        at += escaped;
        if (*at == '\0') {
            return NULL;
        }
        const bool numbered = escaped && at[0] == 'x' && at[1] >= '0' && at[1] <= '7' &&
                              isxdigit((unsigned char)at[2]);
        const char letter = (char)(numbered ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        buffer_add(&string, &letter, 1);
        at += numbered ? 2 : 0;
    }
    *text = at + 1;
    return intern(buffer_text(&string));
}

/* Takes a field's shape, if it has one, and its closing bracket. Returns how many values it has, or
 * 0. */
static size_t take_count(const char **text) {
    double count = 1;
    const char *at = *text + strspn(*text, " ,");
    if (*at == '(') {
        for (char *end; at += strspn(at, "( ,"), isdigit((unsigned char)*at); at = end) {
            count *= (double)strtoul(at, &end, 10);
        }
        at += *at == ')';
    }
    *text = at + (*at == ')');
    return *at == ')' && count <= MAX_BLOCK_CELLS ? (size_t)count : 0;
}

/* They are listed as [('NAME', 'TYPE'), ('NAME', 'TYPE', (2, 3)), ...]. Returns what follows. */
static const char *read_fields(NpyRecords *self, const Npy *npy, Error *err) {
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    const char *text = npy->fields + 1;
    for (text += strspn(text, " ,"); *text != ']' || self->field_count == 0;
         text += strspn(text, " ,")) {
        const bool opened = *text == '(';
        text += opened;
        const char *name = opened ? take_string(&text) : NULL;
        const char *code = name != NULL && name[0] != '\0' ? take_string(&text) : NULL;
        const size_t count = code != NULL ? take_count(&text) : 0;
        NpyType type;
        if (count == 0 || self->field_count == MAX_COLUMNS || !npy_read_type(code, &type) ||
            (type.is_wide && type.element.big_endian)) {
            error_set(err, ERROR_DATA, "its field %zu is not numbers or texts, or is over a limit",
                      self->field_count + 1);
            return NULL;
        }
        add_field(self, name_unique(&taken, name), type, count);
    }
    return text;
}

static bool declare_plain(NpyRecords *self, Table *table, Error *err) {
    for (size_t i = 0; i < self->field_count; i++) {
        if (self->fields[i].count != 1) {
            return FAIL(err, "its field '%s' is not one value a row", self->fields[i].name);
        }
        table_add_column(table, self->fields[i].name, "");
    }
    return true;
}

static void take_axes(StoredArray *field, Element element, const char **words) {
    const char *word = *words + strspn(*words, " ");
    *words = word + strcspn(word, " ");
    field->along = (AxisSet)strtoul(word + (*word == '='), NULL, 10);
    if (*word == '=' || *word == '-') {
        field->kind = *word == '=' ? ARRAY_AXIS : ARRAY_LEVELS;
    } else if (element.size == 1) {
        field->kind = ARRAY_CODES;
    } else if (element.size == sizeof(float) && element.kind == ELEMENT_FLOAT) {
        field->kind = ARRAY_FLOATS;
    }
}

/* Every record repeats the lists, so they are taken from the first. */
static bool declare_with_axes(NpyRecords *self, Table *table, const char *words, Error *err) {
    if (self->left == 0) {
        return FAIL(err, "it has no rows, and so no values for its axes");
    }
    OWNED unsigned char *record = NEW(unsigned char, self->size);
    if (!extent_read(input_extent(self->reader.input, self->offset), record, self->size, err)) {
        return false;
    }
    OWNED Cell **lists = NEW(Cell *, self->field_count);
    for (size_t i = 0, at = 0; i < self->field_count; at += field_bytes(self, i++)) {
        take_axes(&self->fields[i], self->types[i].element, &words);
        self->fields[i].list = lists[i] =
            array_is_list(&self->fields[i]) ? take_field(self, i, record + at, 1) : NULL;
    }
    const bool declared = array_table_declare(table, self->fields, self->field_count, err);
    for (size_t i = 0; i < self->field_count; i++) {
        free(lists[i]);
    }
    /* Its rows are not those of a table file. */
    self->reader.is_table = false;
    self->reader.is_results = true;
    return declared;
}

static bool declare(NpyRecords *self, const Npy *npy, Error *err) {
    Table *table = start(self, npy);
    const char *rest = read_fields(self, npy, err);
    if (rest == NULL) {
        return false;
    }
    if (npy->rank > 1) {
        return FAIL(err, "its records are not one after another");
    }
    self->left = npy->rank > 0 ? npy->shape[0] : 1;
    const size_t present = (size_t)(npy->input->size - npy->offset) / self->size;
    if (present < self->left) {
        return FAIL(err, "it should have %zu rows, and holds %zu", self->left, present);
    }
    const char *axes = strstr(rest, NPY_AXES);
    return axes != NULL ? declare_with_axes(self, table, axes + strlen(NPY_AXES), err)
                        : declare_plain(self, table, err);
}

bool npy_start_records(NpyRecords *self, const Npy *npy, Error *err) {
    return declare(self, npy, err) || FAIL_WITHIN(err, "%s", npy->input->name);
}

bool npy_start_matrix(NpyRecords *self, const Npy *npy, size_t rows, Error *err) {
    const Names *names = &self->reader.options.columns;
    Table *table = start(self, npy);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; i < names->count; i++) {
        add_field(self, name_unique(&taken, names->items[i]), (NpyType){npy->element}, 1);
    }
    self->left = rows;
    self->column_rows = npy->fortran_order ? rows : 0;
    return declare_plain(self, table, err);
}

void npy_start_timed(NpyRecords *self, const Npy *npy) {
    const Names *names = &self->reader.options.columns;
    Table *table = start(self, npy);
    self->left = npy->count / npy->shape[1];
    for (size_t i = 0; i < npy->shape[1]; i++) {
        const char *name = i == 0              ? "time"
                           : i <= names->count ? names->items[i - 1]
                                               : intern_format("ch%zu", i);
        table_add_column(table, name, i == 0 ? "s" : "");
        add_field(self, name, (NpyType){npy->element}, 1);
    }
}

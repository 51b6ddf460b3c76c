#include "formats/numpy/records.h"

#include "base/limits.h"
#include "formats/fields.h"

#include <ctype.h>

enum { BATCH_BYTES = 256 << 10 };

static void take_texts(NpyType type, const unsigned char *field, size_t stride, size_t count,
                       Cell *cells) {
    const size_t size = type.element.size;
    for (size_t row = 0; row < count; row++, field += stride) {
        if (row > 0 && memcmp(field, field - stride, size) == 0) {
            cells[row] = cells[row - 1];
        } else if (type.is_wide) {
            cells[row] = cell_of_text(field_text_utf32(field, size));
        } else {
            cells[row] = field_label(field, size);
        }
    }
}

static void take_numbers(Element element, const unsigned char *field, size_t stride, size_t count,
                         Cell *cells) {
    for (size_t row = 0; row < count; row++) {
        if (element.size == sizeof *cells) {
            memcpy(&cells[row], field + row * stride, sizeof *cells);
        } else {
            memcpy((char *)cells + row * element.size, field + row * stride, element.size);
        }
    }
    elements_to_doubles(element, cells, count);
    for (size_t row = 0; row < count; row++) {
        cells[row] = cell_of_number(cells[row]);
    }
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
    if (!input_read_at(reader->input, self->offset, records, count * self->size, err)) {
        return false;
    }
    table_drop_rows(table, table->row_count);
    table_extend(table, count, table->column_count);
    const unsigned char *field = records;
    for (size_t c = 0; c < table->column_count; field += self->types[c++].element.size) {
        if (self->types[c].is_text) {
            take_texts(self->types[c], field, self->size, count, table->columns[c].cells);
        } else {
            take_numbers(self->types[c].element, field, self->size, count, table->columns[c].cells);
        }
    }
    self->offset += (off_t)(count * self->size);
    self->left -= count;
    reader->progress = (double)self->offset / (double)reader->input->size;
    return true;
}

static void release(Reader *reader) {
    free(((NpyRecords *)reader)->types);
}

static Table *start(NpyRecords *self, const Npy *npy) {
    self->reader.next = next;
    self->reader.release = release;
    self->offset = npy->offset;
    return &reader_start_table(&self->reader)->table;
}

static void add_field(NpyRecords *self, Table *table, const char *name, NpyType type) {
    RESIZE(self->types, table->column_count + 1);
    self->types[table_add_column(table, name, "")] = type;
    self->size += type.element.size;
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

/* The fields are listed as [('NAME', 'TYPE'), ...]. */
bool npy_start_records(NpyRecords *self, const Npy *npy, Error *err) {
    Table *table = start(self, npy);
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    const char *text = npy->fields + 1;
    for (text += strspn(text, " ,"); *text == '(' && table->column_count < MAX_COLUMNS;
         text += strspn(text, " ,")) {
        text++;
        const char *name = take_string(&text);
        const char *code = name != NULL && name[0] != '\0' ? take_string(&text) : NULL;
        NpyType type;
        if (code == NULL || *text++ != ')' || !npy_read_type(code, &type) ||
            (type.is_wide && type.element.big_endian)) {
            return FAIL_IN(npy->input, err, "its field %zu is not one number or text",
                           table->column_count + 1);
        }
        add_field(self, table, name_unique(&taken, name), type);
    }
    if (*text != ']' || table->column_count == 0 || npy->rank != 1) {
        return FAIL_IN(npy->input, err, "it is not one row after another of 1 to %d fields",
                       MAX_COLUMNS);
    }
    self->left = npy->shape[0];
    const size_t present = (size_t)(npy->input->size - npy->offset) / self->size;
    return present >= self->left ||
           FAIL_IN(npy->input, err, "it should have %zu rows, and holds %zu", self->left, present);
}

void npy_start_timed(NpyRecords *self, const Npy *npy) {
    const Names *names = &self->reader.options.columns;
    Table *table = start(self, npy);
    add_field(self, table, "time", (NpyType){npy->element});
    for (size_t i = 1; i < npy->shape[1]; i++) {
        add_field(self, table, i <= names->count ? names->items[i - 1] : intern_format("ch%zu", i),
                  (NpyType){npy->element});
    }
    self->left = npy->count / npy->shape[1];
}

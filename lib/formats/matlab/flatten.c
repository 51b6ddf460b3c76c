#include "formats/matlab/flatten.h"

#include "base/limits.h"
#include "formats/fields.h"
#include "formats/matlab/level5.h"
#include "formats/matlab/mat_array.h"
#include "table/cells.h"

#include <ctype.h>

typedef struct {
    Variables *variables;
    const Names *wanted;
    Spellings *spellings;
    bool data_lasts; /* so that the variables can point into it */
    Dictionary met;  /* each path, with the list that it has been put in */
    Names seen;
} Flattener;

/* The elements of a cell array, or one field of each element of a structure array. */
typedef struct {
    size_t rows;
    size_t columns;
    const MatArray **items;
} Elements;

static bool is_empty(const MatArray *array) {
    return mat_count(array) == 0 && array->kind != MAT_OBJECT;
}

static bool is_matrix(const MatArray *array) {
    return array->wide >> 2 == 0;
}

static Cell *read_numbers(const MatArray *array, Cell *cells) {
    const size_t count = mat_count(array);
    if (cells != array->data) {
        memcpy(cells, array->data, count * array->element.size);
        elements_to_doubles(array->element, cells, count);
    }
    for (size_t i = cells_have_label(cells, count) ? 0 : count; i < count; i++) {
        cells[i] = cell_of_number(cells[i]);
    }
    return cells;
}

/* Rows of UTF-8 can be told apart only if each character is a byte. */
static bool is_readable_text(const MatArray *array) {
    return array->kind == MAT_TEXT && array->element.size <= sizeof(uint32_t) &&
           (array->rows == 1 || array->size == mat_count(array) * array->element.size);
}

/* A row of a matrix of characters, which is stored by column. */
static Cell read_text(const MatArray *array, size_t row, ColumnSpellings *spellings) {
    static const char zeros[sizeof(uint32_t)];
    const size_t unit = array->element.size;
    const size_t size = array->size / unit / array->rows * unit;
    OWNED unsigned char *bytes = memory_resize(NULL, size, 1);
    for (size_t at = 0; at < size; at += unit) {
        memcpy(bytes + at, (const char *)array->data + at * array->rows + row * unit, unit);
        if (isspace(bytes[at]) && memcmp(bytes + at + 1, zeros, unit - 1) == 0) {
            bytes[at] = ' '; /* a line end would cut the text short */
        }
    }
    const char *text = unit == sizeof(uint32_t)   ? field_text_utf32(bytes, size)
                       : unit == sizeof(uint16_t) ? field_text_utf16(bytes, size)
                       : array->is_utf8           ? field_text(bytes, size)
                                                  : field_text_latin1(bytes, size);
    return spellings_note(spellings, text, strlen(text), cell_of_text(text));
}

/* A number, a text, or nothing. */
static bool is_single(const MatArray *array) {
    return is_empty(array) ||
           (array->kind == MAT_NUMBERS ? mat_count(array) == 1
                                       : is_readable_text(array) && array->rows == 1);
}

/* `leads_to` also accepts a structure that has a wanted field. */
static bool is_wanted(const Flattener *self, const char *path, bool leads_to) {
    for (size_t i = 0; i < self->wanted->count; i++) {
        const char *wanted = self->wanted->items[i];
        if (path_lies_in(path, wanted) || (leads_to && path_lies_in(wanted, path))) {
            return true;
        }
    }
    return self->wanted->count == 0;
}

static void list_once(Flattener *self, Names *list, const char *path) {
    const void *const key[] = {list, path};
    const size_t known = self->met.count;
    if (dictionary_add(&self->met, key, sizeof key) == known) {
        names_add(list, path);
    }
}

/* Notes the path, and says whether it is wanted. */
static bool meet(Flattener *self, const char *path) {
    list_once(self, &self->seen, path);
    return is_wanted(self, path, false);
}

static ColumnSpellings *spellings_for(const Flattener *self, const char *path) {
    enum { USUAL_COLUMNS = 8 };
    return spellings_of(self->spellings, path_field(path), USUAL_COLUMNS);
}

static Cell *new_cells(Flattener *self, size_t count) {
    return variables_own(self->variables, memory_resize(NULL, count, sizeof(Cell)));
}

static void leave_out(Flattener *self, const char *path, const MatArray *array) {
    if (!meet(self, path) || is_empty(array)) {
        return;
    }
    if (array->kind == MAT_OBJECT) {
        self->variables->has_objects = true;
    } else {
        list_once(self, &self->variables->unread, path);
    }
}

static void add_numbers(Flattener *self, const char *path, Nesting nesting, const MatArray *array) {
    const bool in_place = self->data_lasts && array->element.kind == ELEMENT_FLOAT &&
                          array->element.size == sizeof(Cell);
    if (meet(self, path)) {
        variables_add(self->variables,
                      (Variable){path, nesting, false, array->rows, array->columns,
                                 read_numbers(array, in_place ? array->data
                                                              : new_cells(self, mat_count(array))),
                                 array->wide, array->value_size});
    }
}

static void add_texts(Flattener *self, const char *path, Nesting nesting, const MatArray *array) {
    if (meet(self, path)) {
        ColumnSpellings *spellings = spellings_for(self, path);
        Cell *cells = new_cells(self, array->rows);
        for (size_t row = 0; row < array->rows; row++) {
            cells[row] = read_text(array, row, spellings);
        }
        variables_add(self->variables, (Variable){path, nesting, false, array->rows, 1, cells});
    }
}

static bool gather_singles(Flattener *self, const char *path, Nesting nesting, Elements elements) {
    const size_t count = elements.rows * elements.columns;
    for (size_t i = 0; i < count; i++) {
        if (!is_single(elements.items[i])) {
            return false;
        }
    }
    if (!meet(self, path)) {
        return true;
    }
    ColumnSpellings *spellings = spellings_for(self, path);
    Cell *cells = new_cells(self, count);
    for (size_t i = 0; i < count; i++) {
        const MatArray *item = elements.items[i];
        cells[i] = is_empty(item)           ? CELL_MISSING
                   : item->kind == MAT_TEXT ? read_text(item, 0, spellings)
                                            : *read_numbers(item, &cells[i]);
    }
    variables_add(self->variables,
                  (Variable){path, nesting, true, elements.rows, elements.columns, cells});
    return true;
}

static const MatArray *field_named(const MatArray *structure, const char *name) {
    static const MatArray nothing;
    for (size_t i = 0; !is_empty(structure) && i < structure->field_count; i++) {
        if (structure->fields[i] == name) {
            return &structure->items[i];
        }
    }
    return &nothing;
}

static void add_array(Flattener *self, const char *path, Nesting nesting, const MatArray *array);
static void add_elements(Flattener *self, const char *path, Nesting nesting, Elements elements);

/* Elements that are each one structure are read as a structure array is, though their fields may
 * differ. */
static bool gather_structures(Flattener *self, const char *path, Nesting nesting,
                              Elements elements) {
    const size_t count = elements.rows * elements.columns;
    OWNED_BY(dictionary_free) Dictionary fields = {0};
    for (size_t i = 0; i < count; i++) {
        const MatArray *item = elements.items[i];
        if (!is_empty(item) && (mat_count(item) != 1 || item->kind != MAT_STRUCTURES)) {
            return false;
        }
        for (size_t f = 0; !is_empty(item) && f < item->field_count; f++) {
            dictionary_add(&fields, &item->fields[f], sizeof *item->fields);
        }
    }
    OWNED const MatArray **inner = NEW(const MatArray *, count);
    for (size_t f = 0; f < fields.count && fields.count <= MAX_COLUMNS; f++) {
        const char *name = *(const char *const *)fields.entries[f].key;
        for (size_t i = 0; i < count; i++) {
            inner[i] = field_named(elements.items[i], name);
        }
        add_elements(self, intern_format("%s.%s", path, name), nesting,
                     (Elements){elements.rows, elements.columns, inner});
    }
    return fields.count <= MAX_COLUMNS;
}

static Nesting nested(Nesting nesting, size_t index, size_t count) {
    nesting.index[nesting.depth] = index + 1;
    nesting.count[nesting.depth++] = count;
    return nesting;
}

static void add_elements(Flattener *self, const char *path, Nesting nesting, Elements elements) {
    if (gather_singles(self, path, nesting, elements) ||
        gather_structures(self, path, nesting, elements)) {
        return;
    }
    const size_t count = elements.rows * elements.columns;
    const bool grid = elements.rows > 1 && elements.columns > 1;
    for (size_t i = 0; i < count; i++) {
        if (nesting.depth + grid >= MAX_NESTING) {
            leave_out(self, path, elements.items[i]);
        } else if (grid) {
            const Nesting row = nested(nesting, i % elements.rows, elements.rows);
            add_array(self, path, nested(row, i / elements.rows, elements.columns),
                      elements.items[i]);
        } else {
            add_array(self, path, nested(nesting, i, count), elements.items[i]);
        }
    }
}

/* One field of a structure array, or the contents of a cell array. */
static void add_field(Flattener *self, const char *path, Nesting nesting, const MatArray *array,
                      size_t field) {
    const size_t count = mat_count(array);
    if (array->kind == MAT_STRUCTURES) {
        path = intern_format("%s.%s", path, array->fields[field]);
    }
    if (array->kind == MAT_STRUCTURES && count == 1) {
        add_array(self, path, nesting, &array->items[field]);
        return;
    }
    OWNED const MatArray **items = NEW(const MatArray *, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = &array->items[i * array->field_count + field];
    }
    add_elements(self, path, nesting, (Elements){array->rows, array->columns, items});
}

static void add_array(Flattener *self, const char *path, Nesting nesting, const MatArray *array) {
    const bool fits = mat_count(array) > 0 && (is_matrix(array) || self->variables->any_rank);
    if (fits && array->kind == MAT_NUMBERS) {
        add_numbers(self, path, nesting, array);
    } else if (fits && is_readable_text(array)) {
        add_texts(self, path, nesting, array);
    } else if (fits && array->items != NULL) {
        for (size_t field = 0; field < array->field_count; field++) {
            add_field(self, path, nesting, array, field);
        }
    } else {
        leave_out(self, path, array);
    }
}

static bool wants_variable(void *context, const char *name) {
    Flattener *self = context;
    return is_wanted(self, name, true) || meet(self, name);
}

static void take_variable(void *context, const char *name, const MatArray *array, void *storage) {
    Flattener *self = context;
    Variables *variables = self->variables;
    const size_t first = variables->count;
    self->data_lasts = variables_own(variables, storage) != NULL;
    add_array(self, name, (Nesting){0}, array);
    if (variables->count > first && array->kind == MAT_CELLS) {
        variables->items[first].wide = array->wide;
    }
}

static bool found_wanted(const Flattener *self, const Input *input, Error *err) {
    for (size_t i = 0; i < self->wanted->count; i++) {
        bool found = false;
        for (size_t j = 0; j < self->seen.count; j++) {
            found |= path_lies_in(self->seen.items[j], self->wanted->items[i]);
        }
        if (!found) {
            return FAIL(err, "%s has no variable '%s'; it has %s", input->name,
                        self->wanted->items[i], names_join(&self->seen));
        }
    }
    return true;
}

bool matlab_read(Variables *variables, const Reader *reader, Error *err) {
    const Input *input = reader->input;
    unsigned char version[MAT_HEADER_BYTES - MAT_AT_VERSION];
    RESERVE(variables->items, variables->capacity,
            1); /* so that even none can be walked by pointer */
    if (!input_read_at(input, MAT_AT_VERSION, version, sizeof version, err)) {
        return false;
    }
    Flattener self = {variables, &reader->options.variables, reader->options.spellings};
    const MatVisitor visitor = {wants_variable, take_variable, &self};
    const bool is_level5 = memcmp(version, MAT_VERSION_5, sizeof version) == 0;
    const bool read = (is_level5 ? level5_read : matio_read)(input, visitor, err) &&
                      found_wanted(&self, input, err);
    names_free(&self.seen);
    dictionary_free(&self.met);
    return read;
}

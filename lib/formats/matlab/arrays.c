#include "formats/matlab/arrays.h"

#include "base/dynamic.h"
#include "base/limits.h"
#include "base/memory.h"
#include "formats/fields.h"

#include <ctype.h>
#include <matio.h>

#define MATIO_SYMBOLS(X)                                                                           \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open)                                                                                    \
    X(Mat_Close)                                                                                   \
    X(Mat_VarReadNextInfo)                                                                         \
    X(Mat_VarReadDataAll)                                                                          \
    X(Mat_VarFree)                                                                                 \
    X(Mat_VarGetNumberOfFields)                                                                    \
    X(Mat_VarGetStructFieldnames)                                                                  \
    X(Mat_VarGetStructFieldByIndex)

static struct { MATIO_SYMBOLS(DYNAMIC_FIELD) } matio;

/* matio reports damage only to its log, whose function takes no context. */
static const char *complaint;

typedef struct {
    Variables *arrays;
    const Input *input;
    const Names *wanted;
    Spellings *spellings;
    Dictionary met; /* each path, with what became of it */
    Names seen;
} Walk;

/* The elements of a cell array, or one field of each element of a structure array. */
typedef struct {
    size_t rows;
    size_t columns;
    matvar_t **items; /* NULL for one that is absent */
} Elements;

#if MATIO_VERSION >= 1528
typedef const char *MatioMessage;
#else
typedef char *MatioMessage;
#endif

static void note_complaint(int level, MatioMessage message) {
    enum { ERROR_OR_CRITICAL = 3 };
    if ((level & ERROR_OR_CRITICAL) != 0 && complaint == NULL) {
        complaint = field_text((const unsigned char *)message, strlen(message));
    }
}

static bool load_matio(Error *err) {
    if (!DYNAMIC_LOAD(matio, MATIO_SYMBOLS, MATIO_LIBRARY, err)) {
        return false;
    }
    complaint = NULL;
    matio.Mat_LogInitFunc("peck", note_complaint);
    return true;
}

static size_t element_count(const matvar_t *variable) {
    size_t count = variable != NULL && variable->rank > 0 && variable->dims != NULL;
    for (int i = 0; count > 0 && i < variable->rank; i++) {
        count *= variable->dims[i];
    }
    return count;
}

static bool read_number(const matvar_t *variable, size_t index, Cell *cell) {
    const void *data = variable->data;
    switch (variable->isComplex != 0 || data == NULL ? MAT_C_EMPTY : variable->class_type) {
    case MAT_C_DOUBLE:
        *cell = ((const double *)data)[index];
        break;
    case MAT_C_SINGLE:
        *cell = ((const float *)data)[index];
        break;
    case MAT_C_INT8:
        *cell = ((const int8_t *)data)[index];
        break;
    case MAT_C_UINT8:
        *cell = ((const uint8_t *)data)[index];
        break;
    case MAT_C_INT16:
        *cell = ((const int16_t *)data)[index];
        break;
    case MAT_C_UINT16:
        *cell = ((const uint16_t *)data)[index];
        break;
    case MAT_C_INT32:
        *cell = ((const int32_t *)data)[index];
        break;
    case MAT_C_UINT32:
        *cell = ((const uint32_t *)data)[index];
        break;
    case MAT_C_INT64:
        *cell = (Cell)((const int64_t *)data)[index];
        break;
    case MAT_C_UINT64:
        *cell = (Cell)((const uint64_t *)data)[index];
        break;
    default:
        return false;
    }
    *cell = cell_of_number(*cell);
    return true;
}

/* A row of a matrix of characters, which is stored by column. */
static bool read_text(const matvar_t *variable, size_t row, ColumnSpellings *spellings,
                      Cell *cell) {
    const size_t rows = variable->dims[0];
    const size_t unit = (size_t)variable->data_size;
    if (variable->data == NULL || unit == 0 || unit > 2 ||
        (rows > 1 && variable->nbytes != element_count(variable) * unit)) {
        return false;
    }
    const size_t length = variable->nbytes / unit / rows;
    OWNED unsigned char *bytes = NEW(unsigned char, length *unit);
    for (size_t i = 0; i < length; i++) {
        memcpy(bytes + i * unit, (const char *)variable->data + (i * rows + row) * unit, unit);
        if (isspace(bytes[i * unit]) && (unit == 1 || bytes[i * unit + 1] == 0)) {
            bytes[i * unit] = ' '; /* a line end would cut the text short */
        }
    }
    const char *text = unit == 2                           ? field_text_utf16(bytes, 2 * length)
                       : variable->data_type == MAT_T_UTF8 ? field_text(bytes, length)
                                                           : field_text_latin1(bytes, length);
    *cell = spellings_note(spellings, text, strlen(text), cell_of_text(text));
    return true;
}

static bool is_object(const matvar_t *variable) {
    return variable != NULL &&
           (variable->class_type == MAT_C_OPAQUE || variable->class_type == MAT_C_OBJECT ||
            variable->class_type == MAT_C_FUNCTION ||
            (variable->class_type == MAT_C_EMPTY && element_count(variable) > 0));
}

static bool is_empty(const matvar_t *variable) {
    return element_count(variable) == 0 && !is_object(variable);
}

/* A number, a text, or nothing. */
static bool read_single(const matvar_t *variable, ColumnSpellings *spellings, Cell *cell) {
    *cell = CELL_MISSING;
    if (element_count(variable) == 0) {
        return is_empty(variable);
    }
    if (variable->class_type == MAT_C_CHAR) {
        return variable->dims[0] == 1 && read_text(variable, 0, spellings, cell);
    }
    return element_count(variable) == 1 && read_number(variable, 0, cell);
}

/* `leads_to` also accepts a structure that has a wanted field. */
static bool is_wanted(const Walk *walk, const char *path, bool leads_to) {
    for (size_t i = 0; i < walk->wanted->count; i++) {
        const char *wanted = walk->wanted->items[i];
        if (path_lies_in(path, wanted) || (leads_to && path_lies_in(wanted, path))) {
            return true;
        }
    }
    return walk->wanted->count == 0;
}

static void list_once(Walk *walk, Names *list, const char *path) {
    const void *const key[] = {list, path};
    const size_t known = walk->met.count;
    if (dictionary_add(&walk->met, key, sizeof key) == known) {
        names_add(list, path);
    }
}

static ColumnSpellings *spellings_for(const Walk *walk, const char *path) {
    enum { USUAL_COLUMNS = 8 };
    return spellings_of(walk->spellings, path_field(path), USUAL_COLUMNS);
}

/* Takes the array's cells. */
static void keep_array(Walk *walk, Variable array) {
    Variables *arrays = walk->arrays;
    list_once(walk, &walk->seen, array.path);
    if (is_wanted(walk, array.path, false)) {
        RESERVE(arrays->items, arrays->capacity, arrays->count + 1);
        arrays->items[arrays->count++] = array;
    } else {
        free(array.cells);
    }
}

static void leave_out(Walk *walk, const char *path, const matvar_t *variable) {
    list_once(walk, &walk->seen, path);
    if (is_wanted(walk, path, false) && is_object(variable)) {
        walk->arrays->has_objects = true;
    } else if (is_wanted(walk, path, false) && !is_empty(variable)) {
        list_once(walk, &walk->arrays->unread, path);
    }
}

static void add_matrix(Walk *walk, const char *path, Nesting nesting, const matvar_t *variable) {
    const bool texts = variable->class_type == MAT_C_CHAR;
    ColumnSpellings *spellings = texts ? spellings_for(walk, path) : NULL;
    Variable array = {path, nesting, .rows = variable->dims[0],
                      .columns = texts ? 1 : variable->dims[1]};
    array.cells = NEW(Cell, variable_size(&array));
    for (size_t i = 0; i < variable_size(&array); i++) {
        if (texts ? !read_text(variable, i, spellings, &array.cells[i])
                  : !read_number(variable, i, &array.cells[i])) {
            free(array.cells);
            leave_out(walk, path, variable);
            return;
        }
    }
    keep_array(walk, array);
}

static bool gather_singles(Walk *walk, const char *path, Nesting nesting, Elements elements) {
    Variable array = {path, nesting, true, elements.rows, elements.columns};
    ColumnSpellings *spellings = spellings_for(walk, path);
    array.cells = NEW(Cell, variable_size(&array));
    for (size_t i = 0; i < variable_size(&array); i++) {
        if (!read_single(elements.items[i], spellings, &array.cells[i])) {
            free(array.cells);
            return false;
        }
    }
    keep_array(walk, array);
    return true;
}

/* NULL past the last. */
static const char *field_name(matvar_t *structure, size_t field) {
    char *const *names = matio.Mat_VarGetStructFieldnames(structure);
    return names != NULL && field < matio.Mat_VarGetNumberOfFields(structure) ? names[field] : NULL;
}

static matvar_t *field_named(matvar_t *structure, const char *name) {
    for (size_t i = 0; !is_empty(structure) && field_name(structure, i) != NULL; i++) {
        if (strcmp(field_name(structure, i), name) == 0) {
            return matio.Mat_VarGetStructFieldByIndex(structure, i, 0);
        }
    }
    return NULL;
}

static const char *inner_path(const char *path, const char *field) {
    return intern_format("%s.%s", path, field_text((const unsigned char *)field, strlen(field)));
}

static void add_variable(Walk *walk, const char *path, Nesting nesting, matvar_t *variable);
static void add_elements(Walk *walk, const char *path, Nesting nesting, Elements elements);

/* Elements that are each one structure are read as a structure array is, though their fields may
 * differ. */
static bool gather_structures(Walk *walk, const char *path, Nesting nesting, Elements elements) {
    const size_t count = elements.rows * elements.columns;
    OWNED_BY(dictionary_free) Dictionary fields = {0};
    for (size_t i = 0; i < count; i++) {
        matvar_t *item = elements.items[i];
        if (!is_empty(item) && (element_count(item) != 1 || item->class_type != MAT_C_STRUCT)) {
            return false;
        }
        for (size_t f = 0; !is_empty(item) && field_name(item, f) != NULL; f++) {
            dictionary_add(&fields, field_name(item, f), strlen(field_name(item, f)));
        }
    }
    OWNED matvar_t **inner = NEW(matvar_t *, count);
    for (size_t f = 0; f < fields.count && fields.count <= MAX_COLUMNS; f++) {
        for (size_t i = 0; i < count; i++) {
            inner[i] = field_named(elements.items[i], fields.entries[f].key);
        }
        add_elements(walk, inner_path(path, fields.entries[f].key), nesting,
                     (Elements){elements.rows, elements.columns, inner});
    }
    return fields.count <= MAX_COLUMNS;
}

static Nesting nested(Nesting nesting, size_t index, size_t count) {
    nesting.index[nesting.depth] = index + 1;
    nesting.count[nesting.depth++] = count;
    return nesting;
}

static void add_elements(Walk *walk, const char *path, Nesting nesting, Elements elements) {
    if (gather_singles(walk, path, nesting, elements) ||
        gather_structures(walk, path, nesting, elements)) {
        return;
    }
    const size_t count = elements.rows * elements.columns;
    const bool grid = elements.rows > 1 && elements.columns > 1;
    for (size_t i = 0; i < count; i++) {
        if (nesting.depth + grid >= MAX_NESTING) {
            leave_out(walk, path, elements.items[i]);
        } else if (grid) {
            const Nesting row = nested(nesting, i % elements.rows, elements.rows);
            add_variable(walk, path, nested(row, i / elements.rows, elements.columns),
                         elements.items[i]);
        } else {
            add_variable(walk, path, nested(nesting, i, count), elements.items[i]);
        }
    }
}

static void add_structures(Walk *walk, const char *path, Nesting nesting, matvar_t *variable) {
    const size_t count = element_count(variable);
    if (field_name(variable, 0) == NULL) {
        return;
    }
    OWNED matvar_t **items = NEW(matvar_t *, count);
    for (size_t f = 0; field_name(variable, f) != NULL; f++) {
        const char *inner = inner_path(path, field_name(variable, f));
        for (size_t i = 0; i < count; i++) {
            items[i] = matio.Mat_VarGetStructFieldByIndex(variable, f, i);
        }
        if (count == 1) {
            add_variable(walk, inner, nesting, items[0]);
        } else {
            add_elements(walk, inner, nesting,
                         (Elements){variable->dims[0], variable->dims[1], items});
        }
    }
}

static void add_variable(Walk *walk, const char *path, Nesting nesting, matvar_t *variable) {
    if (element_count(variable) == 0 || variable->rank != 2 || variable->data == NULL ||
        is_object(variable) || variable->class_type == MAT_C_SPARSE) {
        leave_out(walk, path, variable);
    } else if (variable->class_type == MAT_C_STRUCT) {
        add_structures(walk, path, nesting, variable);
    } else if (variable->class_type == MAT_C_CELL) {
        add_elements(walk, path, nesting,
                     (Elements){variable->dims[0], variable->dims[1], variable->data});
    } else {
        add_matrix(walk, path, nesting, variable);
    }
}

static void add_flattened(Walk *walk, const char *name, matvar_t *variable) {
    const size_t count = element_count(variable);
    const size_t before = walk->arrays->count;
    unsigned wide = 0;
    for (int i = 0; count > 0 && i < variable->rank && i <= MAX_AXES; i++) {
        wide |= (unsigned)(variable->dims[i] != 1) << i;
    }
    if (count > 0 && variable->rank > 2) {
        variable->dims[1] = count / variable->dims[0];
        variable->rank = 2;
    }
    add_variable(walk, name, (Nesting){0}, variable);
    if (walk->arrays->count > before) {
        walk->arrays->items[before].wide = wide;
        walk->arrays->items[before].value_size =
            variable->class_type != MAT_C_CELL ? (size_t)variable->data_size : 0;
    }
}

static void read_variables(Walk *walk, mat_t *file, size_t most) {
    for (matvar_t *variable;
         most-- > 0 && complaint == NULL && (variable = matio.Mat_VarReadNextInfo(file));) {
        const char *name = variable->name != NULL ? variable->name : "";
        name = field_text((const unsigned char *)name, strlen(name));
        if (!is_wanted(walk, name, true) && name[0] != '\0') {
            list_once(walk, &walk->seen, name);
        } else if (is_object(variable) || name[0] == '\0') {
            walk->arrays->has_objects = true;
        } else if (matio.Mat_VarReadDataAll(file, variable) != 0 && complaint == NULL) {
            complaint = intern_format("'%s' is damaged", name);
        } else if (complaint == NULL && walk->arrays->flattens) {
            add_flattened(walk, name, variable);
        } else if (complaint == NULL) {
            add_variable(walk, name, (Nesting){0}, variable);
        }
        matio.Mat_VarFree(variable);
    }
}

static bool found_wanted(const Walk *walk, Error *err) {
    for (size_t i = 0; i < walk->wanted->count; i++) {
        bool found = false;
        for (size_t j = 0; j < walk->seen.count; j++) {
            found |= path_lies_in(walk->seen.items[j], walk->wanted->items[i]);
        }
        if (!found) {
            return FAIL(err, "%s has no variable '%s'; it has %s", walk->input->name,
                        walk->wanted->items[i], names_join(&walk->seen));
        }
    }
    return true;
}

bool matlab_read(Variables *arrays, const Reader *reader, size_t most, Error *err) {
    const Input *input = reader->input;
    RESERVE(arrays->items, arrays->capacity, 1); /* so that even none can be walked by pointer */
    if (!load_matio(err)) {
        return false;
    }
    mat_t *file = matio.Mat_Open(input_path(input), MAT_ACC_RDONLY);
    if (file == NULL || complaint != NULL) {
        if (file != NULL) {
            matio.Mat_Close(file);
        }
        return FAIL_IN(input, err, "it is not a whole MATLAB file%s",
                       input->copied ? ", or is of version 7.3, which cannot come through a pipe"
                                     : "");
    }
    Walk walk = {arrays, input, &reader->options.variables, reader->options.spellings};
    read_variables(&walk, file, most);
    matio.Mat_Close(file);
    const bool read = complaint == NULL ? found_wanted(&walk, err)
                                        : FAIL_IN(input, err, "it cannot be read: %s", complaint);
    names_free(&walk.seen);
    dictionary_free(&walk.met);
    return read;
}

#include "formats/matlab/arrays.h"

#include "base/dynamic.h"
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
    Names seen;
} Walk;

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
static bool read_text(const matvar_t *variable, size_t row, Cell *cell) {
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
    const char *text = (unit == 1 ? field_text : field_text_utf16)(bytes, length * unit);
    *cell = cell_of_text(text);
    return true;
}

/* What a cell array or structure array holds in one place: a number, a text, or nothing. */
static bool read_single(const matvar_t *variable, Cell *cell) {
    *cell = CELL_MISSING;
    if (element_count(variable) == 0) {
        return true;
    }
    if (variable->class_type == MAT_C_CHAR) {
        return variable->dims[0] == 1 && read_text(variable, 0, cell);
    }
    return element_count(variable) == 1 && read_number(variable, 0, cell);
}

/* `field` counts only in a structure array. */
static bool read_element(matvar_t *variable, size_t field, size_t index, Cell *cell) {
    switch (variable->class_type) {
    case MAT_C_CHAR:
        return read_text(variable, index, cell);
    case MAT_C_CELL:
        return variable->data != NULL && read_single(((matvar_t **)variable->data)[index], cell);
    case MAT_C_STRUCT:
        return read_single(matio.Mat_VarGetStructFieldByIndex(variable, field, index), cell);
    default:
        return read_number(variable, index, cell);
    }
}

/* Whether `path` is `outer`, or a field inside it. */
static bool lies_in(const char *path, const char *outer) {
    const size_t size = strlen(outer);
    return strncmp(path, outer, size) == 0 && (path[size] == '\0' || path[size] == '.');
}

/* `leads_to` also accepts a structure that has a wanted field. */
static bool is_wanted(const Walk *walk, const char *path, bool leads_to) {
    for (size_t i = 0; i < walk->wanted->count; i++) {
        const char *wanted = walk->wanted->items[i];
        if (lies_in(path, wanted) || (leads_to && lies_in(wanted, path))) {
            return true;
        }
    }
    return walk->wanted->count == 0;
}

static void add_array(Walk *walk, const char *path, matvar_t *variable, size_t field) {
    names_add(&walk->seen, path);
    if (!is_wanted(walk, path, false) || element_count(variable) == 0) {
        return;
    }
    bool readable = variable->rank == 2 && variable->class_type != MAT_C_SPARSE;
    Variable array = {.path = path};
    if (readable) {
        array.rows = variable->dims[0];
        array.columns = variable->class_type == MAT_C_CHAR ? 1 : variable->dims[1];
        array.cells = NEW(Cell, array.rows * array.columns);
    }
    for (size_t i = 0; readable && i < array.rows * array.columns; i++) {
        readable = read_element(variable, field, i, &array.cells[i]);
    }
    if (!readable) {
        input_warn(walk->input, "'%s' is left out: it is not a matrix of numbers or texts", path);
        free(array.cells);
        return;
    }
    RESIZE(walk->arrays->items, walk->arrays->count + 1);
    walk->arrays->items[walk->arrays->count++] = array;
}

static void add_variable(Walk *walk, const char *path, matvar_t *variable) {
    const size_t count = element_count(variable);
    if (count == 0 || variable->class_type != MAT_C_STRUCT) {
        add_array(walk, path, variable, 0);
        return;
    }
    char *const *fields = matio.Mat_VarGetStructFieldnames(variable);
    for (size_t i = 0; fields != NULL && i < matio.Mat_VarGetNumberOfFields(variable); i++) {
        const char *name = field_text((unsigned char *)fields[i], strlen(fields[i]));
        const char *inner = intern_format("%s.%s", path, name);
        if (count == 1) {
            add_variable(walk, inner, matio.Mat_VarGetStructFieldByIndex(variable, i, 0));
        } else {
            add_array(walk, inner, variable, i);
        }
    }
}

static void read_variables(Walk *walk, mat_t *file) {
    for (matvar_t *variable; complaint == NULL && (variable = matio.Mat_VarReadNextInfo(file));) {
        const char *name = variable->name != NULL ? variable->name : "";
        name = field_text((const unsigned char *)name, strlen(name));
        if (variable->class_type == MAT_C_OPAQUE || name[0] == '\0') {
            input_warn(walk->input,
                       "objects, such as MATLAB's tables, are left out; see writetable");
        } else if (!is_wanted(walk, name, true)) {
            names_add(&walk->seen, name);
        } else if (matio.Mat_VarReadDataAll(file, variable) != 0 && complaint == NULL) {
            complaint = intern_format("'%s' is damaged", name);
        } else if (complaint == NULL) {
            add_variable(walk, name, variable);
        }
        matio.Mat_VarFree(variable);
    }
}

static bool found_wanted(const Walk *walk, Error *err) {
    for (size_t i = 0; i < walk->wanted->count; i++) {
        bool found = false;
        for (size_t j = 0; j < walk->seen.count; j++) {
            found |= lies_in(walk->seen.items[j], walk->wanted->items[i]);
        }
        if (!found) {
            return FAIL(err, "%s has no variable '%s'; it has %s", walk->input->name,
                        walk->wanted->items[i], names_join(&walk->seen));
        }
    }
    return true;
}

bool matlab_read(Variables *arrays, const Input *input, const Names *wanted, Error *err) {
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
    Walk walk = {arrays, input, wanted, {0}};
    read_variables(&walk, file);
    matio.Mat_Close(file);
    const bool read = complaint == NULL ? found_wanted(&walk, err)
                                        : FAIL_IN(input, err, "it cannot be read: %s", complaint);
    names_free(&walk.seen);
    return read;
}

void arrays_free(Variables *arrays) {
    for (size_t i = 0; i < arrays->count; i++) {
        free(arrays->items[i].cells);
    }
    free(arrays->items);
}

#include "base/dynamic.h"
#include "formats/fields.h"
#include "formats/matlab/mat_array.h"

#include <matio.h>

#define MATIO_SYMBOLS(X)                                                                           \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open)                                                                                    \
    X(Mat_Close)                                                                                   \
    X(Mat_VarReadNextInfo)                                                                         \
    X(Mat_VarReadDataAll)                                                                          \
    X(Mat_VarFree)                                                                                 \
    X(Mat_VarGetNumberOfFields)                                                                    \
    X(Mat_VarGetStructFieldnames)

static struct { MATIO_SYMBOLS(DYNAMIC_FIELD) } matio;

/* matio reports damage only to its log, whose function takes no context. */
static const char *complaint;

#if MATIO_VERSION >= 1528
typedef const char *MatioMessage;
#else
typedef char *MatioMessage;
#endif

static const char *text_of(const char *text) {
    return text != NULL ? field_text((const unsigned char *)text, strlen(text)) : intern("");
}

static void note_complaint(int level, MatioMessage message) {
    enum { ERROR_OR_CRITICAL = 3 };
    if ((level & ERROR_OR_CRITICAL) != 0 && complaint == NULL) {
        complaint = text_of(message);
    }
}

static void describe(matvar_t *variable, MatArray *array, size_t depth);

static void describe_items(matvar_t *variable, MatArray *array, size_t depth) {
    array->field_count = 1;
    if (array->kind == MAT_STRUCTURES) {
        char *const *names = matio.Mat_VarGetStructFieldnames(variable);
        array->field_count = names != NULL ? matio.Mat_VarGetNumberOfFields(variable) : 0;
        array->fields = NEW(const char *, array->field_count);
        for (size_t i = 0; i < array->field_count; i++) {
            array->fields[i] = text_of(names[i]);
        }
    }
    const size_t count = mat_count(array) * array->field_count;
    array->items = NEW(MatArray, count);
    for (size_t i = 0; i < count; i++) {
        describe(((matvar_t **)variable->data)[i], &array->items[i], depth + 1);
    }
}

static void describe(matvar_t *variable, MatArray *array, size_t depth) {
    if (variable == NULL) {
        return;
    }
    for (int i = 0; variable->dims != NULL && i < variable->rank; i++) {
        mat_add_dimension(array, (size_t)i, variable->dims[i]);
    }
    if (variable->class_type != MAT_C_EMPTY || mat_count(array) > 0) {
        mat_set_class(array, variable->class_type, variable->isComplex != 0);
    }
    if (array->kind == MAT_OBJECT || array->kind == MAT_UNSUPPORTED) {
        return;
    }
    const bool nests = array->kind == MAT_CELLS || array->kind == MAT_STRUCTURES;
    if (variable->data == NULL || depth == MAT_MAX_DEPTH ||
        (!nests && !mat_set_data(array, variable->data_type, variable->data, variable->nbytes))) {
        array->kind = MAT_UNSUPPORTED;
    } else if (nests) {
        describe_items(variable, array, depth);
    }
}

static void read_variable(mat_t *file, matvar_t *variable, const char *name, MatVisitor visitor) {
    OWNED_BY(mat_array_free) MatArray array = {0};
    mat_set_class(&array, variable->class_type, false);
    if (array.kind != MAT_OBJECT && matio.Mat_VarReadDataAll(file, variable) != 0) {
        complaint = complaint != NULL ? complaint : intern_format("'%s' is damaged", name);
    }
    if (complaint == NULL) {
        array = (MatArray){0};
        describe(variable, &array, 0);
        visitor.take(visitor.context, name, &array, NULL);
    }
}

bool matio_read(const Input *input, MatVisitor visitor, Error *err) {
    if (!DYNAMIC_LOAD(matio, MATIO_SYMBOLS, MATIO_LIBRARY, err)) {
        return false;
    }
    complaint = NULL;
    matio.Mat_LogInitFunc("peck", note_complaint);
    mat_t *file = matio.Mat_Open(input_path(input), MAT_ACC_RDONLY);
    const bool opened = file != NULL && complaint == NULL;
    for (matvar_t *variable;
         opened && complaint == NULL && (variable = matio.Mat_VarReadNextInfo(file)) != NULL;) {
        const char *name = text_of(variable->name);
        if (name[0] != '\0' && visitor.wants(visitor.context, name)) {
            read_variable(file, variable, name, visitor);
        }
        matio.Mat_VarFree(variable);
    }
    if (file != NULL) {
        matio.Mat_Close(file);
    }
    if (!opened) {
        return FAIL_IN(input, err, "it is not a whole MATLAB file%s",
                       input->copied ? ", or is of version 7.3, which cannot come through a pipe"
                                     : "");
    }
    return complaint == NULL || FAIL_IN(input, err, "it cannot be read: %s", complaint);
}

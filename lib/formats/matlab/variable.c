#include "formats/matlab/variable.h"

#include "base/memory.h"

#include <stdlib.h>

void variables_add(Variables *variables, Variable variable) {
    RESERVE(variables->items, variables->capacity, variables->count + 1);
    variables->items[variables->count++] = variable;
}

void *variables_own(Variables *variables, void *memory) {
    RESERVE(variables->owned, variables->owned_capacity, variables->owned_count + 1);
    return variables->owned[variables->owned_count++] = memory;
}

void variables_free(Variables *variables) {
    for (size_t i = 0; i < variables->owned_count; i++) {
        free(variables->owned[i]);
    }
    free(variables->owned);
    free(variables->items);
    names_free(&variables->unread);
}

bool path_lies_in(const char *path, const char *outer) {
    const size_t size = strlen(outer);
    return strncmp(path, outer, size) == 0 && (path[size] == '\0' || path[size] == '.');
}

const char *path_field(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot != NULL ? dot + 1 : path;
}

size_t variable_width(const Variable *array, size_t rows) {
    if (variable_size(array) == 1 || array->rows == rows) {
        return array->columns;
    }
    return array->columns == rows ? array->rows : 0;
}

Slice variable_slice(const Variable *array, size_t rows, size_t column) {
    if (variable_size(array) == 1) {
        return (Slice){array->cells, 0};
    }
    return array->rows == rows ? (Slice){array->cells + column * array->rows, 1}
                               : (Slice){array->cells + column, array->rows};
}

const char *variable_column_name(const Variable *array, size_t width, size_t column) {
    const char *field = path_field(array->path);
    return width > 1 ? intern_format("%s_%zu", field, column + 1) : intern(field);
}

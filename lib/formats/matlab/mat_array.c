#include "formats/matlab/mat_array.h"

#include "base/limits.h"
#include "base/scalar.h"
#include "formats/matlab/level5.h"

void mat_add_dimension(MatArray *array, size_t index, size_t size) {
    size = size_min(size, INT32_MAX);
    array->wide |= (unsigned)(size != 1) << size_min(index, MAX_AXES + 1);
    array->rows = index == 0 ? size : array->rows;
    array->columns = index == 0 ? 1 : size_min(array->columns * size, INT32_MAX);
}

void mat_set_class(MatArray *array, unsigned class, bool is_complex) {
    static const MatKind kinds[] = {
        [0] = MAT_OBJECT,         [MX_CELL] = MAT_CELLS, [MX_STRUCT] = MAT_STRUCTURES,
        [MX_OBJECT] = MAT_OBJECT, [MX_CHAR] = MAT_TEXT,  [MX_SPARSE] = MAT_UNSUPPORTED};
    if (class < MX_DOUBLE || class > MX_UINT64) {
        array->kind = class < MX_DOUBLE ? kinds[class] : MAT_OBJECT;
        return;
    }
    array->kind = is_complex ? MAT_UNSUPPORTED : MAT_NUMBERS;
    array->value_size =
        (uint8_t)(class < MX_INT8 ? 8 >> (class - MX_DOUBLE) : 1 << (class - MX_INT8) / 2);
}

bool mat_set_data(MatArray *array, unsigned type, void *data, size_t size) {
    static const Element elements[] = {
        [MI_INT8] = {1, ELEMENT_SIGNED},    [MI_UINT8] = {1, ELEMENT_UNSIGNED},
        [MI_INT16] = {2, ELEMENT_SIGNED},   [MI_UINT16] = {2, ELEMENT_UNSIGNED},
        [MI_INT32] = {4, ELEMENT_SIGNED},   [MI_UINT32] = {4, ELEMENT_UNSIGNED},
        [MI_INT64] = {8, ELEMENT_SIGNED},   [MI_UINT64] = {8, ELEMENT_UNSIGNED},
        [MI_SINGLE] = {4, ELEMENT_FLOAT},   [MI_DOUBLE] = {8, ELEMENT_FLOAT},
        [MI_UTF8] = {1, ELEMENT_UNSIGNED},  [MI_UTF16] = {2, ELEMENT_UNSIGNED},
        [MI_UTF32] = {4, ELEMENT_UNSIGNED},
    };
    array->element = type < COUNT_OF(elements) ? elements[type] : (Element){0};
    array->is_utf8 = type == MI_UTF8;
    array->data = data;
    array->size = size;
    return array->element.size > 0 &&
           (array->kind == MAT_TEXT || size / array->element.size >= mat_count(array));
}

void mat_array_free(MatArray *array) {
    for (size_t i = 0; array->items != NULL && i < mat_count(array) * array->field_count; i++) {
        mat_array_free(&array->items[i]);
    }
    free(array->items);
    free(array->fields);
}

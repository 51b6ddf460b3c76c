/* A MATLAB array as its file has it, and the two ways of reading one. */
#pragma once

#include "formats/elements.h"
#include "formats/input.h"

typedef enum {
    MAT_NUMBERS,
    MAT_TEXT,
    MAT_CELLS,
    MAT_STRUCTURES,
    MAT_OBJECT,      /* or a function */
    MAT_UNSUPPORTED, /* sparse or complex */
} MatKind;

/* {0} is the empty matrix. */
typedef struct MatArray {
    MatKind kind;
    unsigned wide; /* a bit for each of its first dimensions whose size is not 1 */
    size_t rows;
    size_t columns;     /* the product of the other dimensions */
    uint8_t value_size; /* of a number in MATLAB's memory; the file may hold it in fewer bytes */
    bool is_utf8;       /* as opposed to Latin-1, where a text's elements are bytes */
    Element element;
    size_t size; /* of the data, in bytes */
    void *data;  /* borrowed */
    size_t field_count;
    const char **fields;    /* interned names; a cell array has one field, and no names */
    struct MatArray *items; /* each field of the first element, then of the second... */
} MatArray;

enum { MAT_MAX_DEPTH = 100 }; /* of arrays within arrays */

static inline size_t mat_count(const MatArray *array) {
    return array->rows * array->columns;
}

/* Is called for each dimension in turn. Sizes too large for any file stop growing. */
void mat_add_dimension(MatArray *array, size_t index, size_t size);
/* Both take the numbers of level5.h, which are matio's too. The second is false unless the data
 * are characters, or enough numbers. */
void mat_set_class(MatArray *array, unsigned class, bool is_complex);
bool mat_set_data(MatArray *array, unsigned type, void *data, size_t size);
void mat_array_free(MatArray *array);

/* Is shown each variable of a file. Names are interned. */
typedef struct {
    bool (*wants)(void *context, const char *name);
    /* `storage`, unless it is NULL, holds all the data, and is the taker's to free. */
    void (*take)(void *context, const char *name, const MatArray *array, void *storage);
    void *context;
} MatVisitor;

/* Versions 5 to 7, as every machine has written them for twenty years. */
CHECKED bool level5_read(const Input *input, MatVisitor visitor, Error *err);
/* The rest: version 7.3, which is HDF5, and big-endian files. */
CHECKED bool matio_read(const Input *input, MatVisitor visitor, Error *err);

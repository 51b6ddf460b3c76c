/* What a MATLAB file holds, as matrices of cells. */
#pragma once

#include "base/text.h"
#include "table/cell.h"

enum { MAX_NESTING = 3 };

/* Where an array lies within cell arrays and structure arrays: element index[0] of count[0], then
 * index[1] of count[1] within that, and so on. They count from 1, and are 0 past `depth`. */
typedef struct {
    size_t depth;
    size_t index[MAX_NESTING];
    size_t count[MAX_NESTING];
} Nesting;

typedef struct {
    const char *path; /* such as data.choice, for a field of a structure; interned */
    Nesting nesting;
    bool gathered; /* it has one value from each element of a cell array or structure array */
    size_t rows;
    size_t columns;
    const Cell *cells; /* a column after another */
    unsigned wide;     /* as in MatArray */
    size_t value_size; /* likewise; 0 for texts and cell arrays */
} Variable;

/* Starts as {0}. */
typedef struct {
    bool any_rank; /* set before reading: an array of more dimensions is taken as a matrix */
    size_t count;
    size_t capacity;
    Variable *items;
    Names unread;     /* the paths of what is no matrix of real numbers or texts... */
    bool has_objects; /* ...apart from objects and functions */
    size_t owned_count;
    size_t owned_capacity;
    void **owned; /* the memory that the cells lie in */
} Variables;

void variables_add(Variables *variables, Variable variable);
/* Returns the memory, which is then freed with them. */
void *variables_own(Variables *variables, void *memory);
void variables_free(Variables *variables);

/* Whether `path` is `outer`, or a field inside it. */
bool path_lies_in(const char *path, const char *outer);
/* What follows the last dot. */
const char *path_field(const char *path);

static inline size_t variable_size(const Variable *array) {
    return array->rows * array->columns;
}

/* One column of an array that is stood up to have some number of rows. */
typedef struct {
    const Cell *first;
    size_t stride; /* 0 repeats a scalar */
} Slice;

/* How many columns it gives a table of this many rows, turned if need be; 0 if it does not fit. */
size_t variable_width(const Variable *array, size_t rows);
Slice variable_slice(const Variable *array, size_t rows, size_t column);
/* Its field's name, with _1, _2 and so on if it has several columns. */
const char *variable_column_name(const Variable *array, size_t width, size_t column);

/* The variables of a MATLAB file as arrays of cells, through matio. */
#pragma once

#include "formats/input.h"

typedef struct {
    const char *path; /* such as data.choice, for a field of a structure */
    size_t rows;
    size_t columns;
    Cell *cells; /* a column after another */
} Variable;

typedef struct {
    size_t count;
    Variable *items;
} Variables;

/* Reads the variables or fields that `wanted` names, or all when it is empty. */
CHECKED bool matlab_read(Variables *arrays, const Input *input, const Names *wanted, Error *err);
void arrays_free(Variables *arrays);

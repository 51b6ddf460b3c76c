/* An array in NumPy's .npy format. */
#pragma once

#include "formats/elements.h"
#include "formats/input.h"

/* Shapes do not tell which axes a field is along, so plot-export ends the header with this Python
 * comment and a word for each field: the bits of its axes, after = if it has an axis' values; or -
 * for the levels of the field before. */
#define NPY_AXES " # axes:"

typedef struct {
    Element element;
    bool is_text; /* of element.size bytes */
    bool is_wide; /* and in UTF-32 */
} NpyType;

typedef struct {
    Input *input;
    off_t offset; /* of the first item */
    bool is_text; /* the items are strings of element.size bytes, and not numbers */
    Element element;
    const char
        *fields; /* the header from their list on, if the items are records; otherwise NULL */
    bool fortran_order;
    size_t rank;
    size_t shape[2];
    size_t count; /* of items, by the size of the file: a crash leaves the shape stale */
} Npy;

/* Such as <i2: the byte order, the kind and the size. */
bool npy_read_type(const char *text, NpyType *type);

bool npy_recognise(const unsigned char *head, size_t size);
/* Reads the header of a regular input, which it borrows. */
CHECKED bool npy_read_header(Npy *npy, Input *input, Error *err);

/* Opens a file for npy_close to close, even after a failure. One that does not exist, or is empty,
 * is an array of nothing. */
CHECKED bool npy_open(Npy *npy, const char *path, Error *err);
void npy_close(Npy *npy);

CHECKED bool npy_read_numbers(const Npy *npy, size_t first, size_t count, double *values,
                              Error *err);

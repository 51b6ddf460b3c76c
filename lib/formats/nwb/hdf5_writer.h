/* An HDF5 file, written by path. The first failure is remembered and reported on closing, so that
 * a long run of small steps needs no check after each. */
#pragma once

#include "base/hdf5.h"
#include "base/output.h"

typedef struct {
    Output *output;
    hid_t file;
    hid_t text;  /* the type of a C string in UTF-8 */
    hid_t ascii; /* the same in ASCII */
    bool failed;
    int cause; /* errno at the failure */
} Hierarchy;

enum { MAX_RANK = 4 }; /* of a column in an NWB table */

/* A single value has rank 0. */
typedef struct {
    hid_t type;
    int rank;
    hsize_t size[MAX_RANK];
    const void *values; /* NULL leaves a dataset to hierarchy_put_rows */
} Array;

#define ARRAY_OF(type, count, values) ((Array){type, 1, {count}, values})
#define SINGLE(type, value) ((Array){type, 0, {0}, value})
#define SINGLE_DOUBLE(value) SINGLE(*hdf5.H5T_NATIVE_DOUBLE_g, &(double){value})
#define SINGLE_INT(value) SINGLE(*hdf5.H5T_NATIVE_INT32_g, &(int32_t){value})
#define SINGLE_TEXT(file, value) SINGLE((file)->text, &(const char *){value})

CHECKED bool hierarchy_create(Hierarchy *file, Output *output, Error *err);
CHECKED bool hierarchy_close(Hierarchy *file, Error *err);

void hierarchy_group(Hierarchy *file, const char *path);
void hierarchy_link(Hierarchy *file, const char *path, const char *target);
void hierarchy_dataset(Hierarchy *file, const char *path, Array array);
void hierarchy_put_rows(Hierarchy *file, const char *path, size_t first_row, Array rows);
void hierarchy_attribute(Hierarchy *file, const char *path, const char *name, Array array);
hobj_ref_t hierarchy_reference(Hierarchy *file, const char *path);

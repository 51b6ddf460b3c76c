/* The datasets and attributes of an NWB file, by their paths. */
#pragma once

#include "base/hdf5.h"
#include "formats/elements.h"
#include "formats/input.h"

typedef struct {
    const char *path;
    hid_t id; /* not above zero when there is no such dataset */
    hid_t type;
    H5T_class_t kind;
    int rank;
    size_t rows;
    size_t columns;    /* 1 below rank 2 */
    size_t count;      /* of all its values */
    size_t chunk_rows; /* 1, and all the columns, unless it is stored in chunks */
    size_t chunk_columns;
} NwbDataset;

/* For dataset_close to close, even after a failure. That there is none is no failure, but that the
 * file lacks values which its shape promises is. Errors name the dataset, and not the file. */
CHECKED bool dataset_open(NwbDataset *dataset, hid_t file, const char *path, Error *err);
void dataset_close(NwbDataset *dataset);

/* A rectangle of a dataset. */
typedef struct {
    size_t first_row;
    size_t rows;
    size_t first_column;
    size_t columns;
} Slab;

/* False unless it holds plain numbers. */
bool dataset_element(const NwbDataset *dataset, Element *element);
/* Where its values lie one after another in the file called `name`; -1 if they do not. */
off_t dataset_offset(const NwbDataset *dataset, const char *name);
CHECKED bool dataset_read(const NwbDataset *dataset, SampleType type, Slab slab, void *rows,
                          Error *err);

/* Whether it is one column of numbers, truth values or texts. */
bool dataset_is_column(const NwbDataset *dataset);
/* All the `count` values of such a one, or of one with more dimensions, the last running fastest.
 */
CHECKED bool dataset_read_cells(const NwbDataset *dataset, Cell *cells, Error *err);

/* Adds nothing if the object has no such attribute of texts. */
void attribute_texts(hid_t file, const char *path, const char *name, Names *texts);
/* The first of those, or "". */
const char *attribute_text(hid_t file, const char *path, const char *name);
double attribute_number(hid_t file, const char *path, const char *name, double otherwise);

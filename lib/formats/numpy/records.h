/* NumPy arrays that are read as tables: structured ones, plain ones with named columns, and the
 * matrices of plot-export's signals, whose first column gives their start and their pauses
 * (table_signal.h). */
#pragma once

#include "formats/array_table.h"
#include "formats/numpy/array.h"
#include "formats/reader.h"

/* What a reader needs for this, in place of a Recording. */
typedef struct {
    Reader reader;
    off_t offset;       /* of the next record */
    size_t size;        /* of one */
    size_t left;        /* how many */
    size_t column_rows; /* how many in all, if they are stored a column at a time; otherwise 0 */
    size_t field_count;
    NpyType *types; /* of each field */
    StoredArray *fields;
} NpyRecords;

CHECKED bool npy_start_records(NpyRecords *self, const Npy *npy, Error *err);
/* For a plain array whose rows have a value for each of --columns. */
CHECKED bool npy_start_matrix(NpyRecords *self, const Npy *npy, size_t rows, Error *err);
/* For a matrix with the time in its first column. */
void npy_start_timed(NpyRecords *self, const Npy *npy);

/* A whole table or signal, and the formats that must know all of it before they start. */
#pragma once

#include "formats/capture.h"
#include "formats/table_capture.h"
#include "stream/frame.h"

#include <time.h>

typedef struct {
    const char *name;
    Table table; /* the whole of a TableCapture */
} NamedTable;

typedef struct {
    const char *name;
    const Table *table;    /* the whole of a TableCapture; NULL for a signal */
    const Capture *signal; /* NULL for a table */
    size_t other_count;
    const NamedTable *others; /* the tables that came with a signal */
    const Opening *history;
    const char *title;      /* may be NULL */
    const struct tm *start; /* when the clock read 0; NULL if that is unknown */
} Dataset;

CHECKED bool npy_write(const Dataset *dataset, Output *output, Error *err);
CHECKED bool matlab_write(const Dataset *dataset, Output *output, Error *err);
CHECKED bool edf_write(const Dataset *dataset, Output *output, Error *err);
CHECKED bool nwb_write(const Dataset *dataset, Output *output, Error *err);

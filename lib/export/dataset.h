/* A whole table or signal, for the formats that must know all of it before they start. */
#pragma once

#include "base/output.h"
#include "export/capture.h"
#include "stream/frame.h"

typedef struct {
    const char *name;
    Table table;
} NamedTable;

typedef struct {
    const char *name;
    const Table *table;    /* NULL for a signal */
    const Capture *signal; /* NULL for a table */
    size_t other_count;
    const NamedTable *others; /* the tables that came with a signal */
    const Opening *history;
    const char *start; /* the date and time at which the clock read 0; NULL when unknown */
} Dataset;

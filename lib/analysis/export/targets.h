/* The files that plot-export can write, and what each kind needs. */
#pragma once

#include "export/rows.h"

typedef struct {
    const char *name; /* also the extension */
    RowFormat rows;
} TargetFormat;

typedef struct {
    const char *path; /* NULL for standard output */
    const TargetFormat *format;
    Output output;
    RowWriter writer;
} Target;

/* The format called `name` or, if that is NULL, the one that the path's extension names. */
CHECKED const TargetFormat *target_format(const char *name, const char *path, Error *err);

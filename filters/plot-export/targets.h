/* The files that plot-export can write, and what each kind needs. */
#pragma once

#include "formats/format.h"
#include "plot-export/figure/picture.h"

typedef enum { TARGET_ROWS, TARGET_WHOLE, TARGET_PICTURE, TARGET_KINDS } TargetKind;

/* A Format that can be written, or a kind of picture. */
typedef struct {
    const char *name; /* also the extension */
    TargetKind kind;
    RowFormat rows;
    PictureFormat picture;

    bool binary;      /* never goes to a terminal */
    bool needs_file;  /* its library seeks */
    bool with_others; /* a signal's file also holds the stream's tables */
    bool (*write)(const Dataset *dataset, Output *output, Error *err); /* TARGET_WHOLE */
} TargetFormat;

typedef struct {
    const char *path; /* NULL for standard output */
    const TargetFormat *format;
    bool redrawn;
    Output output;
    RowWriter writer;
} Target;

/* "csv, tsv" and so on. */
const char *target_format_names(void);
/* The format called `name` or, if that is NULL, the one that the path's extension names. Without
 * either, a figure is text and anything else is CSV. */
CHECKED const TargetFormat *target_format(const char *name, const char *path, bool is_figure,
                                          Error *err);
/* The rows of a live stream are written in place, so that they survive a crash. */
CHECKED bool target_open(Target *target, bool live, Error *err);
/* Puts a figure's file in place, and begins the next. A terminal or a pipe just stays open. */
CHECKED bool target_renew(Target *target, Error *err);

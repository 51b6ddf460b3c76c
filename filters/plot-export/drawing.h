/* What the figures and reports of a stream are made from, gathered as it arrives. */
#pragma once

#include "plot-export/figure/envelope.h"
#include "plot-export/targets.h"

typedef struct {
    FigureSettings settings; /* the user's, completed */
    Envelope envelope;       /* of a signal */
    Table rows;      /* of a table: every column for a page, and otherwise those that are drawn */
    size_t *sources; /* of those columns */
    bool has_axes;
} Drawing;

/* `signal` is NULL for a table. */
CHECKED bool drawing_start(Drawing *drawing, const FigureSettings *settings, const Table *columns,
                           const Signal *signal, Error *err);
/* Finds mistakes in the options before the data have come. `columns` is the long table. */
CHECKED bool drawing_check(const Drawing *drawing, const Table *columns, const Target *target,
                           Error *err);
CHECKED bool drawing_add_rows(Drawing *drawing, const Table *rows, Error *err);
CHECKED bool drawing_add_block(Drawing *drawing, const Block *block, Error *err);
/* Writes the figure or, for HTML and text where none is asked for, the table. */
CHECKED bool drawing_write(const Drawing *drawing, const Opening *history, Target *target,
                           Error *err);
void drawing_free(Drawing *drawing);

/* Joins figures and pages, in the order given, into one report. */
CHECKED bool report_join(const Names *parts, const FigureSettings *settings, Target *target,
                         Error *err);

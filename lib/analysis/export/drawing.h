/* What the figures and reports of a stream are made from, gathered as it arrives. */
#pragma once

#include "analysis/export/targets.h"
#include "plot/envelope.h"

typedef struct {
    FigureSettings settings; /* the user's, with a signal's defaults filled in */
    Names channels;
    Envelope envelope;
} Drawing;

/* `signal` is NULL for a table. */
void drawing_start(Drawing *drawing, const FigureSettings *settings, const Signal *signal);
CHECKED bool drawing_add(Drawing *drawing, const Block *block, Error *err);
/* Writes a figure of the signal, or of `rows`; or those rows as HTML, if no figure is asked for. */
CHECKED bool drawing_write(const Drawing *drawing, const Table *rows, const Opening *history,
                           Target *target, Error *err);
void drawing_free(Drawing *drawing);

/* Joins figures and pages, in the order given, into one report. */
CHECKED bool report_join(const Names *parts, const FigureSettings *settings, Target *target,
                         Error *err);

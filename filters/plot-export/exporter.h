/* Takes one stream out of a pipe, and writes it to each of the user's targets. */
#pragma once

#include "plot-export/drawing.h"
#include "plot-export/export_selection.h"
#include "stream/link.h"
#include "stream/stage.h"

typedef struct {
    const char *table; /* with neither this nor `signal`, the main output is taken */
    const char *signal;
    Names columns;
    const char *where;
    Names outputs;
    const char *format;
    const char *start;
    bool live;
    FigureSettings figure;
} ExportSettings;

typedef struct {
    const ExportSettings *settings;
    size_t target_count;
    Target *targets;
    Sender watcher; /* of a pipe whose reader may leave while the input is idle */
    struct tm start;
    const char *stream;
    bool declared;
    ExportSelection selection;

    bool wants[TARGET_KINDS];
    bool wants_others;
    Table expanded;    /* a piece of the long table */
    TableCapture rows; /* these are kept only as the targets need them */
    Capture capture;
    Drawing drawing;
    size_t other_count;
    NamedTable *others;
    TableCapture *other_rows;
} Exporter;

CHECKED bool exporter_init(Exporter *exporter, const ExportSettings *settings, Error *err);
/* Takes every frame. The targets are complete after the closing one. */
CHECKED bool exporter_take(Exporter *exporter, Stage *stage, const Frame *frame, Error *err);
CHECKED bool exporter_flush(Exporter *exporter, Error *err);
/* Replaces each figure with one of the data so far. */
CHECKED bool exporter_redraw(Exporter *exporter, const Opening *history, Error *err);
/* Discards the targets that are not complete. */
void exporter_free(Exporter *exporter);

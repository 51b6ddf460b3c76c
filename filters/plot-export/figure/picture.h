/* From a table to the bytes of a figure. */
#pragma once

#include "base/buffer.h"
#include "plot-export/figure/settings.h"
#include "stream/frame.h"

typedef enum {
    PICTURE_SVG,
    PICTURE_PNG,
    PICTURE_PDF,
    PICTURE_TEXT,
    PICTURE_SCRIPT,
    PICTURE_HTML,
} PictureFormat;

/* Text is fitted to the terminal, and coloured, if `fd` is one. */
CHECKED bool picture_draw(const Table *table, const FigureSettings *settings,
                          const Opening *history, PictureFormat format, int fd, Buffer *picture,
                          Error *err);

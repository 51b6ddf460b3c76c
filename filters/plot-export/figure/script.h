/* A figure as a gnuplot script that holds its own data and writes on standard output. */
#pragma once

#include "base/buffer.h"
#include "plot-export/figure/figure.h"

typedef enum { MEDIUM_SVG, MEDIUM_PNG, MEDIUM_PDF, MEDIUM_TEXT } MediumKind;

typedef struct {
    MediumKind kind;
    int columns; /* these three are for text */
    int rows;
    bool coloured;
} Medium;

void script_write(Figure *figure, Medium medium, Buffer *script);

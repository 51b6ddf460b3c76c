/* What the parts of a gnuplot script are written with. */
#pragma once

#include "base/buffer.h"
#include "plot-export/figure/layout.h"

typedef struct {
    const Figure *figure;
    const PageLayout *layout;
    double dot;   /* gnuplot's point size for an ordinary marker, which differs with the medium */
    Buffer *data; /* the first part of the script */
    Buffer commands; /* the second */
    Buffer clauses;  /* of the panel's plot command */
    size_t block_count;
    bool is_raster;
} Pen;

#define INK "'#1a1a1a'"
#define FAINT_INK "'#808080'"

#define PEN_WRITE(pen, ...) buffer_printf(&(pen)->commands, __VA_ARGS__)
#define PEN_CLAUSE(pen, ...)                                                                       \
    (buffer_add_text(&(pen)->clauses, (pen)->clauses.size > 0 ? ", \\\n    " : "plot "),           \
     buffer_printf(&(pen)->clauses, __VA_ARGS__))

/* A block of data is begun, which gives its name, filled a row at a time, and ended. */
const char *pen_begin_data(Pen *pen, const char *headings);
void pen_data_row(Pen *pen, const double *values, size_t count);
void pen_end_data(Pen *pen);

/* Text at a place on the page. `style` is more of gnuplot's label options. */
void pen_text(Pen *pen, const char *text, double x, double y, const char *style);
/* A place on the page as gnuplot's coordinates, which are fractions of the page. */
double pen_across(const Pen *pen, double x);
double pen_up(const Pen *pen, double y);
const char *pen_place(const Pen *pen, double x, double y);

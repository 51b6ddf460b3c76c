#include "plot-export/figure/pen.h"

#include "plot-export/figure/gnuplot.h"

const char *pen_begin_data(Pen *pen, const char *headings) {
    const char *name = intern_format("$data%zu", ++pen->block_count);
    buffer_printf(pen->data, "%s << END\n# %s\n", name, headings);
    return name;
}

void pen_data_row(Pen *pen, const double *values, size_t count) {
    Buffer *script = pen->data;
    for (size_t i = 0; i < count; i++) {
        buffer_add_text(script, i > 0 ? " " : "");
        if (isnan(values[i])) {
            buffer_add_text(script, "NaN");
        } else {
            script->size += number_format(values[i], buffer_room(script, NUMBER_TEXT_SIZE));
        }
    }
    buffer_add_text(script, "\n");
}

void pen_end_data(Pen *pen) {
    buffer_add_text(pen->data, "END\n\n");
}

/* On a terminal, the fraction 1 is the last character, and the middle of one is safest. */
static double fraction(const Pen *pen, double place, double size) {
    return pen->layout->is_text ? (place + 0.25) / (size - 1) : place / size;
}

double pen_across(const Pen *pen, double x) {
    return fraction(pen, x, pen->layout->width);
}

double pen_up(const Pen *pen, double y) {
    return fraction(pen, y, pen->layout->height);
}

const char *pen_place(const Pen *pen, double x, double y) {
    return intern_format("screen %.4f,%.4f", pen_across(pen, x), pen_up(pen, y));
}

void pen_text(Pen *pen, const char *text, double x, double y, const char *style) {
    if (text && *text) {
        PEN_WRITE(pen, "set label %s at %s %s front\n", gnuplot_quote(text), pen_place(pen, x, y),
                  style);
    }
}

#include "plot/pen.h"

#include "plot/gnuplot.h"

const char *pen_begin_data(Pen *pen, const char *headings) {
    const char *name = intern_format("$data%zu", ++pen->block_count);
    PEN_WRITE(pen, "%s << END\n# %s\n", name, headings);
    return name;
}

void pen_data_row(Pen *pen, const double *values, size_t count) {
    Buffer *script = pen->script;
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
    PEN_WRITE(pen, "END\n");
}

const char *pen_place(const Pen *pen, double x, double y) {
    return intern_format("screen %.4f,%.4f", x / pen->layout->width, y / pen->layout->height);
}

void pen_text(Pen *pen, const char *text, double x, double y, const char *style) {
    if (text && *text) {
        PEN_WRITE(pen, "set label %s at %s %s front\n", gnuplot_quote(text), pen_place(pen, x, y),
                  style);
    }
}

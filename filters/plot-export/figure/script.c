#include "plot-export/figure/script.h"

#include "base/memory.h"
#include "plot-export/figure/draw.h"
#include "plot-export/figure/gnuplot.h"
#include "plot-export/figure/label_text.h"

#define FONT "Arial"
enum { PNG_DOTS_PER_INCH = 300 };

/* Each driver has its own idea of a point; the factors make them all the printer's. */
static void set_terminal(Pen *pen, Medium medium) {
    static const char common[] = "noenhanced rounded background 'white' font '" FONT ",8'";
    double width = pen->layout->width;
    double height = pen->layout->height;
    double scale = (medium.kind == MEDIUM_PNG ? PNG_DOTS_PER_INCH : 96) / 72.0;
    switch (medium.kind) {
    case MEDIUM_SVG:
        PEN_WRITE(pen, "set terminal svg size %.0f,%.0f standalone %s fontscale %g linewidth %g\n",
                  width * scale, height * scale, common, scale, scale);
        pen->dot = 0.6 * scale;
        break;
    case MEDIUM_PNG:
        PEN_WRITE(pen, "set terminal pngcairo size %.0f,%.0f %s fontscale %g linewidth %g\n",
                  width * scale, height * scale, common, 0.75 * scale, scale);
        pen->dot = 0.5 * scale;
        pen->is_raster = true;
        break;
    case MEDIUM_PDF:
        PEN_WRITE(pen, "set terminal pdfcairo size %gin,%gin %s fontscale 0.75 linewidth 2\n",
                  width / 72, height / 72, common);
        pen->dot = 0.5;
        break;
    case MEDIUM_TEXT:
        PEN_WRITE(pen, "set terminal dumb size %.0f,%.0f noenhanced nofeed %s\n", width, height,
                  medium.coloured ? "ansi256" : "mono");
        break;
    }
}

/* gnuplot takes a tick's label as a format. */
static const char *tick_label(const char *label) {
    OWNED_BY(buffer_free) Buffer format = {0};
    for (; label && *label; label++) {
        buffer_add(&format, *label == '%' ? "%%" : label, *label == '%' ? 2 : 1);
    }
    return gnuplot_quote(buffer_text(&format));
}

static void set_axis(Pen *pen, const char *name, const Scale *axis, const char *style) {
    PEN_WRITE(pen, "set %srange [%.17g:%.17g]\n", name, axis->range.from, axis->range.to);
    if (axis->log) {
        PEN_WRITE(pen, "set logscale %s\n", name);
    }
    if (axis->tick_count == 0) {
        PEN_WRITE(pen, "unset %stics\n", name);
        return;
    }
    const char *length = pen->layout->is_text || axis->categorical ? "0" : "0.5,0.25";
    PEN_WRITE(pen, "set %stics out nomirror scale %s %s (", name, length, style);
    for (size_t i = 0; i < axis->tick_count; i++) {
        const Tick *tick = &axis->ticks[i];
        PEN_WRITE(pen, "%s%s %.15g%s", i > 0 ? ", " : "", tick_label(tick->label), tick->at,
                  tick->label ? "" : " 1");
    }
    PEN_WRITE(pen, ")\n");
}

/* A terminal cannot turn text, so the y label joins the title above the panel. */
static void label_text_panel(Pen *pen, size_t index) {
    const Panel *panel = &pen->figure->panels[index];
    Box box = pen->layout->panels[index];
    const char *label = layout_labels_y(pen->figure, index) ? panel->y->label : "";
    pen_text(pen, label_join(label, panel->title), box.left, box.bottom + box.height + 1, "left");
    if (layout_labels_x(pen->figure, index)) {
        pen_text(pen, panel->x->label, box.left + box.width / 2, box.bottom - 2, "center");
    }
}

static void label_panel(Pen *pen, size_t index) {
    const PageLayout *layout = pen->layout;
    const Panel *panel = &pen->figure->panels[index];
    Box box = layout->panels[index];
    double middle = box.left + box.width / 2;
    if (layout_titles(pen->figure, index)) {
        pen_text(pen, panel->title, middle, box.bottom + box.height + 0.7 * layout->line, "center");
    }
    if (layout_labels_x(pen->figure, index)) {
        double down = layout_names_depth(layout, panel->x) + 0.5 * layout->line;
        pen_text(pen, panel->x->label, middle, box.bottom - down, "center");
    }
    if (layout_labels_y(pen->figure, index)) {
        double across = layout_y_label_distance(layout, pen->figure, index);
        pen_text(pen, panel->y->label, box.left - across, box.bottom + box.height / 2,
                 "center rotate by 90");
    }
}

static void draw_references(Pen *pen, const Panel *panel) {
    static const char style[] = "dashtype 2 linewidth 0.6 linecolor rgb " FAINT_INK;
    const FigureSettings *settings = pen->figure->settings;
    const char *layer = pen->figure->kind->is_map ? "front" : "back";
    for (size_t i = 0; i < settings->x_lines.count; i++) {
        double at = scale_fraction(panel->x, settings->x_lines.items[i]);
        if (at >= 0 && at <= 1) {
            PEN_WRITE(pen, "set arrow from graph %g,0 to graph %g,1 nohead %s %s\n", at, at, style,
                      layer);
        }
    }
    for (size_t i = 0; i < settings->y_lines.count; i++) {
        double at = scale_fraction(panel->y, settings->y_lines.items[i]);
        if (at >= 0 && at <= 1) {
            PEN_WRITE(pen, "set arrow from graph 0,%g to graph 1,%g nohead %s %s\n", at, at, style,
                      layer);
        }
    }
    if (settings->diagonal) {
        PEN_CLAUSE(pen, "x with lines %s notitle", style);
    }
}

static void write_panel(Pen *pen, size_t index) {
    const Figure *figure = pen->figure;
    const PageLayout *layout = pen->layout;
    const Panel *panel = &figure->panels[index];
    Box box = layout->panels[index];
    PEN_WRITE(pen, "set margins screen %.4f, screen %.4f, screen %.4f, screen %.4f\n",
              pen_across(pen, box.left), pen_across(pen, box.left + box.width),
              pen_up(pen, box.bottom), pen_up(pen, box.bottom + box.height));
    const char *flat = layout->is_text ? "" : "offset 0,0.25";
    set_axis(pen, "x", panel->x, layout->slanted ? "right rotate by 40" : flat);
    set_axis(pen, "y", panel->y, layout->is_text ? "" : "offset 0.4,0");
    (layout->is_text ? label_text_panel : label_panel)(pen, index);
    pen->clauses.size = 0;
    draw_references(pen, panel);
    if (figure->kind->is_map) {
        set_axis(pen, "cb", &figure->z, "offset -0.4,0");
    }
    figure->kind->draw(pen, panel, box);
    /* gnuplot needs something to plot, and a legend alone will not do. */
    if (pen->clauses.size == 0) {
        PEN_CLAUSE(pen, "NaN notitle");
    }
    if (index == 0 && figure->kind->draw_side) {
        figure->kind->draw_side(pen);
    } else if (index == 0 && layout->has_legend) {
        draw_legend(pen);
    }
    PEN_WRITE(pen, "%s\nunset label; unset arrow; unset key; unset colorbox; unset logscale\n\n",
              buffer_text(&pen->clauses));
}

/* Nothing finer than a character, or a printer's dot, can be seen. */
static void thin_lines(Figure *figure, const PageLayout *layout) {
    double slivers = layout->panels[0].width * (layout->is_text ? 2 : PNG_DOTS_PER_INCH / 72.0);
    for (size_t p = 0; figure->kind->joins_points && p < figure->panel_count; p++) {
        for (size_t s = 0; s < figure->series_names.count; s++) {
            series_thin(&figure->panels[p].series[s], figure->panels[p].x, slivers);
        }
    }
}

void script_write(Figure *figure, Medium medium, Buffer *script) {
    PageLayout layout = medium.kind == MEDIUM_TEXT
                            ? layout_terminal(figure, medium.columns, medium.rows)
                            : layout_page(figure);
    thin_lines(figure, &layout);
    Pen pen = {.figure = figure, .layout = &layout, .data = script};
    buffer_add_text(
        script,
        "# gnuplot writes this figure on its standard output. Its style follows its data.\n\n");
    PEN_WRITE(&pen, "set encoding utf8\n");
    set_terminal(&pen, medium);
    PEN_WRITE(&pen, "set border %d linewidth 0.6 front\nset errorbars %g\nset clip two\n",
              figure->kind->border, layout.is_text ? 0.0 : 1.0);
    /* gnuplot blanks a disc of this size in each error bar, and takes 0 to mean 1. */
    PEN_WRITE(&pen, "set pointintervalbox 1e-9\nunset key\nset multiplot\n\n");
    pen_text(&pen, figure->settings->title, layout.title_left, layout.height - layout.line,
             layout.is_text ? "left" : "left font '" FONT " Bold,9'");
    for (size_t index = 0; index < figure->panel_count; index++) {
        write_panel(&pen, index);
    }
    PEN_WRITE(&pen, "unset multiplot\n");
    buffer_add(script, pen.commands.bytes, pen.commands.size);
    buffer_free(&pen.commands);
    buffer_free(&pen.clauses);
}

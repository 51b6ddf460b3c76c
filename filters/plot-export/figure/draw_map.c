#include "base/memory.h"
#include "plot-export/figure/draw.h"
#include "plot-export/figure/gnuplot.h"
#include "plot-export/figure/grid.h"
#include "plot-export/figure/label_text.h"

/* More cells than this, evenly spaced, go as a picture, since each shape has its cost in a file. */
enum { MOST_SHAPES = 2000, VALUE_LETTERS = 7 };

/* For a terminal. */
static char shade_of(const Scale *z, double value) {
    static const char shades[] = " .:-=+*#%@";
    double level = fmin(fmax(scale_fraction(z, value), 0), 0.99);
    return shades[isnan(value) ? 0 : 1 + (size_t)(level * (double)strlen(shades + 1))];
}

static bool diverges(const Scale *z) {
    return z->range.from < 0 && z->range.to > 0;
}

/* Blue through white to red for values of both signs, and otherwise viridis. */
static void set_palette(Pen *pen) {
    const Scale *z = &pen->figure->z;
    if (diverges(z)) {
        PEN_WRITE(pen,
                  "set palette defined (%g '#2166ac', %g '#92c5de', 0 '#f7f7f7', %g '#f4a582', "
                  "%g '#b2182b')\n",
                  z->range.from, 0.45 * z->range.from, 0.45 * z->range.to, z->range.to);
    } else {
        PEN_WRITE(pen, "set palette defined (0 '#440154', 1 '#472c7a', 2 '#3b518b', 3 '#2c718e', "
                       "4 '#21908d', 5 '#27ad81', 6 '#5cc863', 7 '#aadc32', 8 '#fde725')\n");
    }
}

static bool is_dark(const Scale *z, double value) {
    if (diverges(z)) {
        return value < 0.7 * z->range.from || value > 0.7 * z->range.to;
    }
    return scale_fraction(z, value) < 0.55;
}

static void draw_shapes(Pen *pen, const Series *series, const Grid *columns, const Grid *rows) {
    const char *name = pen_begin_data(pen, "x y left right bottom top z");
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        const double *x = columns->edges + grid_find(columns, point.x);
        const double *y = rows->edges + grid_find(rows, point.y);
        if (!isnan(point.z)) {
            pen_data_row(pen, (double[]){point.x, point.y, x[0], x[1], y[0], y[1], point.z}, 7);
        }
    }
    pen_end_data(pen);
    PEN_CLAUSE(pen,
               "%s using 1:2:3:4:5:6:7 with boxxyerror fillstyle solid 1 linewidth 0.3 "
               "linecolor palette notitle",
               name);
}

/* The series is sorted by x and then y, and may lack cells. */
static void draw_picture(Pen *pen, const Series *series, const Grid *columns, const Grid *rows) {
    const char *name = pen_begin_data(pen, "x y z");
    const Point *next = series->points;
    for (size_t c = 0; c < columns->count; c++) {
        for (size_t r = 0; r < rows->count; r++) {
            double cell[] = {columns->centres[c], rows->centres[r], NAN};
            if (next < series->points + series->count && next->x == cell[0] && next->y == cell[1]) {
                cell[2] = (next++)->z;
            }
            pen_data_row(pen, cell, COUNT_OF(cell));
        }
        pen_data_row(pen, NULL, 0);
    }
    pen_end_data(pen);
    PEN_CLAUSE(pen, "%s using 1:2:3 with image notitle", name);
}

/* Of the longest value that a cell would show, with room for stars if any has them. */
static double value_width(const Pen *pen, const Panel *panel) {
    const PageLayout *layout = pen->layout;
    const Series *series = &panel->series[0];
    double value = 0;
    double stars = 0;
    for (size_t i = 0; i < series->count && i < MOST_SHAPES; i++) {
        double z = series->points[i].z;
        value = fmax(value, layout_text_width(layout, isnan(z) ? "" : label_number(z, 2)));
    }
    for (size_t i = 0; i < panel->note_count; i++) {
        stars = fmax(stars, 0.7 * layout_text_width(layout, panel->notes[i].text));
    }
    return fmax(value + stars + layout->letter, VALUE_LETTERS * layout->letter);
}

static void draw_values(Pen *pen, const Panel *panel) {
    const Series *series = &panel->series[0];
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        const char *text = isnan(point.z) ? "" : label_number(point.z, 2);
        for (size_t n = 0; n < panel->note_count; n++) {
            const Note *note = &panel->notes[n];
            bool here = note->span.from == point.x && note->y == point.y;
            text = here ? intern_format("%s%s", text, note->text) : text;
        }
        bool dark = !pen->layout->is_text && is_dark(&pen->figure->z, point.z);
        PEN_WRITE(pen, "set label %s at %.17g,%.17g center textcolor rgb %s front\n",
                  gnuplot_quote(text), point.x, point.y, dark ? "'white'" : INK);
    }
}

static size_t grid_cell_at(const Grid *grid, double place) {
    size_t cell = 0;
    while (cell + 1 < grid->count && grid->edges[cell + 1] < place) {
        cell++;
    }
    return cell;
}

static void draw_shades(Pen *pen, const Panel *panel, const Grid *columns, const Grid *rows,
                        Box box) {
    const Series *series = &panel->series[0];
    for (int line = 0; line < (int)box.height - 1; line++) {
        OWNED_BY(buffer_free) Buffer text = {0};
        double y = scale_place_at(panel->y, (line + 1) / box.height);
        for (int letter = 0; letter < (int)box.width - 1; letter++) {
            double x = scale_place_at(panel->x, (letter + 1) / box.width);
            const Point *point = series_find(series, columns->centres[grid_cell_at(columns, x)],
                                             rows->centres[grid_cell_at(rows, y)]);
            buffer_printf(&text, "%c", shade_of(&pen->figure->z, point ? point->z : NAN));
        }
        pen_text(pen, buffer_text(&text), box.left + 1, box.bottom + line + 1, "left");
    }
}

static double cluster_at(const Series *series, const Grid *columns, size_t column, const Grid *rows,
                         size_t row) {
    const Point *point = column < columns->count && row < rows->count
                             ? series_find(series, columns->centres[column], rows->centres[row])
                             : NULL;
    return point ? point->cluster : 0;
}

/* Each side of a cell that passes, unless the cell beyond is of the same cluster. A pale line under
 * the dark one makes it show on any colour. */
static void draw_outlines(Pen *pen, const Series *series, const Grid *columns, const Grid *rows) {
    const char *name = NULL;
    for (const Point *point = series->points; point < series->points + series->count; point++) {
        if (!(point->cluster > 0)) {
            continue;
        }
        size_t c = grid_find(columns, point->x);
        size_t r = grid_find(rows, point->y);
        const double *x = columns->edges + c;
        const double *y = rows->edges + r;
        for (size_t side = 0; side < 2; side++) {
            name = name ? name : pen_begin_data(pen, "x y across up");
            if (cluster_at(series, columns, c + 2 * side - 1, rows, r) != point->cluster) {
                pen_data_row(pen, (double[]){x[side], y[0], 0, y[1] - y[0]}, 4);
            }
            if (cluster_at(series, columns, c, rows, r + 2 * side - 1) != point->cluster) {
                pen_data_row(pen, (double[]){x[0], y[side], x[1] - x[0], 0}, 4);
            }
        }
    }
    if (name) {
        pen_end_data(pen);
        PEN_CLAUSE(pen, "%s with vectors nohead linewidth 1.5 linecolor rgb 'white' notitle", name);
        PEN_CLAUSE(pen, "%s with vectors nohead linewidth 0.8 linecolor rgb " INK " notitle", name);
    }
}

void draw_map(Pen *pen, const Panel *panel, Box box) {
    const Series *series = &panel->series[0];
    const PageLayout *layout = pen->layout;
    OWNED_BY(grid_free) Grid columns = grid_of(series, panel->x, false);
    OWNED_BY(grid_free) Grid rows = grid_of(series, panel->y, true);
    if (series->count == 0) {
        return;
    }
    bool roomy = box.width >= (double)columns.count * value_width(pen, panel) &&
                 box.height >= (double)rows.count * layout->line;
    bool dense = columns.even && rows.even && series->count > MOST_SHAPES &&
                 columns.count * rows.count <= 4 * series->count;
    if (!layout->is_text) {
        (dense ? draw_picture : draw_shapes)(pen, series, &columns, &rows);
    } else if (!roomy) {
        draw_shades(pen, panel, &columns, &rows, box);
    }
    if (roomy) {
        draw_values(pen, panel);
    } else if (!layout->is_text) {
        draw_outlines(pen, series, &columns, &rows);
    }
}

double draw_colour_bar_width(const PageLayout *layout, const Figure *figure) {
    return layout_tick_width(layout, &figure->z) + 5 * layout->letter + 1.4 * layout->line;
}

void draw_colour_bar(Pen *pen) {
    const PageLayout *layout = pen->layout;
    const Scale *z = &pen->figure->z;
    Box side = layout->side;
    if (layout->is_text) {
        for (size_t i = 0; i < z->tick_count; i++) {
            double level = scale_fraction(z, z->ticks[i].at);
            char shade = shade_of(z, z->ticks[i].at);
            const char *label = z->ticks[i].label;
            pen_text(pen, label ? intern_format("%c %s", shade, label) : "", side.left,
                     side.bottom + level * side.height, "left");
        }
        return;
    }
    set_palette(pen);
    PEN_WRITE(pen, "set colorbox vertical user origin %s size %s noborder\n",
              pen_place(pen, side.left, side.bottom),
              pen_place(pen, 1.6 * layout->letter, side.height));
    double x = side.left + 4 * layout->letter + layout_tick_width(layout, z) + 0.6 * layout->line;
    pen_text(pen, z->label, x, side.bottom + side.height / 2, "center rotate by 90");
}

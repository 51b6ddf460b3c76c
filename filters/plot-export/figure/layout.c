#include "plot-export/figure/layout.h"

#include "formats/unicode.h"
#include "plot-export/figure/kind.h"
#include "plot-export/figure/label_text.h"

/* The room around each panel, and beside them all. */
typedef struct {
    double left;
    double between; /* side by side */
    double top;
    double bottom;
    double inner_bottom; /* under a panel that has another below it */
    double side;
    double title;
} Margins;

bool layout_labels_y(const Figure *figure, size_t panel) {
    return panel % figure->across == 0 ||
           figure->panels[panel].y->label != figure->panels[panel - 1].y->label;
}

bool layout_labels_x(const Figure *figure, size_t panel) {
    size_t below = panel + figure->across;
    return below >= figure->panel_count ||
           figure->panels[panel].x->label != figure->panels[below].x->label;
}

bool layout_titles(const Figure *figure, size_t panel) {
    return panel < figure->across ||
           figure->panels[panel].title != figure->panels[panel - figure->across].title;
}

double layout_text_width(const PageLayout *layout, const char *text) {
    return text ? layout->letter * (double)letter_count(text) : 0;
}

double layout_tick_width(const PageLayout *layout, const Scale *axis) {
    double width = 0;
    for (size_t i = 0; i < axis->tick_count; i++) {
        width = fmax(width, layout_text_width(layout, axis->ticks[i].label));
    }
    return width;
}

double layout_names_depth(const PageLayout *layout, const Scale *axis) {
    if (layout->is_text) {
        return 1;
    }
    return layout->slanted ? 0.66 * layout_tick_width(layout, axis) + 1.3 * layout->line
                           : 1.7 * layout->line;
}

double layout_y_label_distance(const PageLayout *layout, const Figure *figure, size_t panel) {
    double width = 0;
    for (size_t p = panel % figure->across; p < figure->panel_count; p += figure->across) {
        width = fmax(width, layout_tick_width(layout, figure->panels[p].y));
    }
    return width + 1.5 * layout->letter + 0.7 * layout->line;
}

static void choose_ticks(PageLayout *layout, Figure *figure, double width, double height) {
    layout->slanted = false;
    for (size_t p = 0; p < figure->panel_count; p++) {
        Scale *x = figure->panels[p].x;
        Scale *y = figure->panels[p].y;
        scale_choose_ticks(y, y->categorical ? height / layout->line * (layout->is_text ? 1 : 1.1)
                                             : fmin(height / layout->line / 1.7, 8));
        scale_choose_ticks(x, x->categorical ? width / layout->line : 8);
        double label = layout_tick_width(layout, x) + layout->letter;
        if (x->categorical && !layout->is_text) {
            layout->slanted = layout->slanted || label * (double)x->tick_count > width;
        } else {
            double most = width / (label + (x->categorical ? 0 : layout->letter));
            scale_choose_ticks(x, x->categorical ? most : fmin(most, 9));
        }
    }
    scale_choose_ticks(&figure->z, fmin(height / layout->line / 1.7, 8));
}

static double side_width(const PageLayout *layout, const Figure *figure) {
    double width = figure->kind->side_width ? figure->kind->side_width(layout, figure) : 0;
    for (size_t s = 0; layout->has_legend && s < figure->series_names.count; s++) {
        const char *name = label_shorten(figure->series_names.items[s], MAX_LEGEND_LETTERS);
        width = fmax(width, layout_text_width(layout, name) + 6 * layout->letter);
        width = fmax(width, layout_text_width(layout, figure->legend_title) + layout->letter);
    }
    return width;
}

static double room_below(const PageLayout *layout, const Figure *figure, size_t panel) {
    const Scale *x = figure->panels[panel].x;
    double label = layout->is_text ? 1 : 1.3 * layout->line;
    return layout_names_depth(layout, x) +
           (*x->label && layout_labels_x(figure, panel) ? label : 0);
}

/* A legend takes the place of a panel that the last row lacks, if it fits there. */
static bool fills_gap(const PageLayout *layout, const Figure *figure, Box panel) {
    double height = 1.2 * layout->line * ((double)figure->series_names.count + 1);
    return layout->has_legend && figure->panel_count % figure->across > 0 &&
           side_width(layout, figure) <= panel.width && height <= panel.height;
}

static Margins measure_margins(const PageLayout *layout, const Figure *figure) {
    double line = layout->line;
    Margins margins = {.side = (layout->side_in_gap ? 0 : side_width(layout, figure)) +
                               3 * layout->letter,
                       .title = figure->settings->title ? (layout->is_text ? 1 : 1.7) * line : 0};
    for (size_t p = 0; p < figure->panel_count; p++) {
        const Panel *panel = &figure->panels[p];
        bool beside = *panel->y->label && layout_labels_y(figure, p);
        double ticks = layout_tick_width(layout, panel->x);
        double left = layout_tick_width(layout, panel->y) + 2 * layout->letter +
                      (beside && !layout->is_text ? 1.4 * line : 0);
        double bottom = room_below(layout, figure, p);
        if (p % figure->across > 0) {
            margins.between = fmax(margins.between, left + 2 * layout->letter);
        } else {
            /* A slanted name reaches to the left of its tick. */
            double reach = layout->slanted ? 0.77 * ticks - 2 * layout->letter : 0;
            margins.left = fmax(margins.left, fmax(left, reach));
        }
        if (p + figure->across < figure->panel_count) {
            margins.inner_bottom = fmax(margins.inner_bottom, bottom);
        }
        margins.bottom = fmax(margins.bottom, bottom);
        margins.top = fmax(margins.top, layout->is_text ? 2 : (*panel->title ? 1.7 : 0.8) * line);
    }
    return margins;
}

static size_t row_count(const Figure *figure) {
    return divide_up(figure->panel_count, figure->across);
}

static double width_around(const Figure *figure, Margins margins) {
    return margins.left + (double)(figure->across - 1) * margins.between + margins.side;
}

static double height_around(const Figure *figure, Margins margins) {
    double rows = (double)row_count(figure);
    return margins.title + rows * margins.top + (rows - 1) * margins.inner_bottom + margins.bottom;
}

/* Enough for a line to each category, up to the long side of a page. */
static double room_for_names(const Scale *axis) {
    return axis->categorical ? fmin(1.26 * FONT_POINTS * (double)axis->categories.count, 700) : 0;
}

static Box usual_panel(const Figure *figure) {
    double width =
        figure->panel_count == 1 ? 220 : fmax(400 / fmax((double)figure->across, 2), 105);
    width = figure->across == 2 ? 175 : width;
    bool square = figure->settings->diagonal;
    width = square ? fmin(width, 170) : width;
    double height = square ? width : fmax(0.68 * width, 85);
    const Panel *first = &figure->panels[0];
    return (Box){.width = fmax(width, room_for_names(first->x) / (double)figure->across),
                 .height = fmax(height, room_for_names(first->y) / (double)row_count(figure))};
}

static void place_panels(PageLayout *layout, const Figure *figure, Box size, Margins margins) {
    for (size_t p = 0; p < figure->panel_count; p++) {
        size_t rows_below = row_count(figure) - 1 - p / figure->across;
        double step = size.height + margins.top + margins.inner_bottom;
        layout->panels[p] = size;
        layout->panels[p].left =
            margins.left + (double)(p % figure->across) * (size.width + margins.between);
        layout->panels[p].bottom = margins.bottom + (double)rows_below * step;
    }
    layout->side = layout->panels[(layout->side_in_gap ? figure->panel_count : figure->across) - 1];
    layout->side.left += size.width + (layout->side_in_gap ? margins.between : 2 * layout->letter);
    layout->side.height -= layout->side_in_gap ? layout->line : 0;
}

/* Margins depend on the ticks, and ticks on the room that margins leave, so it goes round twice. */
static PageLayout lay_out(PageLayout layout, Figure *figure) {
    size_t entries = figure->series_names.count;
    layout.has_legend = figure->kind->has_legend && entries <= MAX_LEGEND_ENTRIES &&
                        (entries > 1 || figure->settings->by.count > 0);
    bool fixed = layout.width > 0;
    Box size = (figure->kind->usual_panel ? figure->kind->usual_panel : usual_panel)(figure);
    Margins margins = {0};
    for (int round = 0; round < 2; round++) {
        choose_ticks(&layout, figure, size.width, size.height);
        layout.side_in_gap = fills_gap(&layout, figure, size);
        margins = measure_margins(&layout, figure);
        if (fixed) {
            double width = layout.width - width_around(figure, margins);
            double height = layout.height - height_around(figure, margins);
            size.width = fmax(floor(width / (double)figure->across), 4 * layout.letter);
            size.height = fmax(floor(height / (double)row_count(figure)), 3 * layout.line);
        }
    }
    layout.width =
        fmax(layout.width, width_around(figure, margins) + (double)figure->across * size.width);
    layout.height = fmax(layout.height,
                         height_around(figure, margins) + (double)row_count(figure) * size.height);
    double title =
        (layout.is_text ? 1 : 1.12) * layout_text_width(&layout, figure->settings->title);
    layout.width = fixed ? layout.width : fmax(layout.width, title + 2 * layout.letter);
    layout.title_left = fmax(fmin(margins.left, layout.width - title), layout.letter);
    place_panels(&layout, figure, size, margins);
    return layout;
}

PageLayout layout_page(Figure *figure) {
    const Numbers *size = &figure->settings->size;
    return lay_out((PageLayout){.letter = 0.56 * FONT_POINTS,
                                .line = 1.25 * FONT_POINTS,
                                .width = size->count > 0 ? size->items[0] * POINTS_PER_MM : 0,
                                .height = size->count > 0 ? size->items[1] * POINTS_PER_MM : 0},
                   figure);
}

PageLayout layout_terminal(Figure *figure, int columns, int rows) {
    return lay_out(
        (PageLayout){.is_text = true, .letter = 1, .line = 1, .width = columns, .height = rows},
        figure);
}

/* Lines along frequency: power on logarithmic axes, and coupling on linear ones. */
#include "plot-export/kinds/line.h"

static void complete(FigureSettings *settings, const Table *table) {
    bool is_result = false;
    const char *measure = figure_settings_usual_measure(table, &is_result);
    bool finds_y = settings->y.count == 0 && measure;
    if (finds_y) {
        names_add(&settings->y, measure);
    }
    if (settings->log.count == 0 && !figure_settings_axis_named(table, "pair")) {
        names_split(&settings->log, "x,y", ',');
    }
    figure_settings_take_spare_axes(settings, table,
                                    settings->by.count > 0 ? &settings->panel : &settings->by);
    if (finds_y && is_result) {
        figure_settings_take_spare_groups(settings, table, &settings->panel);
    }
}

const FigureKind spectrum_figure = {
    "spectrum", DRAWN_AS_LINES, .usual_x = "frequency", .complete = complete, .style = line_style,
};

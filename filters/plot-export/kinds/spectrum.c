/* Lines along frequency: power on logarithmic axes, and effects and coupling on linear ones. */
#include "plot-export/kinds/line.h"

static bool is_effect(const char *name) {
    return name_among(name, (const char *const[]){"rho", "difference", NULL});
}

static void complete(FigureSettings *settings, const Table *table) {
    bool is_result = false;
    const char *measure = figure_settings_usual_measure(table, &is_result);
    bool finds_y = settings->y.count == 0 && measure;
    if (finds_y) {
        names_add(&settings->y, measure);
    }
    if (settings->log.count == 0 && !figure_settings_axis_named(table, "pair")) {
        names_split(&settings->log, "x,y", ',');
        settings->log_is_usual = true;
    }
    if (finds_y && is_effect(measure)) {
        line_complete_bands(settings, table);
    }
    figure_settings_take_spare_axes(settings, table,
                                    settings->by.count > 0 ? &settings->panel : &settings->by);
    if (finds_y && is_result) {
        figure_settings_take_spare_groups(settings, table, &settings->panel);
    }
}

static bool suits_logarithm(const Column *column, size_t row_count) {
    bool suits = !is_effect(column->name) && column->unit != intern("dB");
    for (size_t row = 0; suits && row < row_count; row++) {
        suits = !(column->cells[row] < 0);
    }
    return suits;
}

static bool prepare(Table *rows, FigureSettings *settings, Error *err) {
    (void)err;
    for (size_t i = 0, c = 0; settings->log_is_usual && i < settings->y.count; i++) {
        if (table_means(rows, settings->y.items[i], &c) &&
            !suits_logarithm(&rows->columns[c], rows->row_count)) {
            settings->log.count = 1; /* which leaves x */
        }
    }
    return true;
}

const FigureKind spectrum_figure = {
    "spectrum",           DRAWN_AS_LINES,     .usual_x = "frequency",
    .complete = complete, .prepare = prepare, .style = line_style,
};

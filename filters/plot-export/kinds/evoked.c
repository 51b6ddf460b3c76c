/* Responses around an event, with their bands: what summarize makes of epochs. */
#include "plot-export/kinds/line.h"

#include "base/memory.h"

static void add_zero(Numbers *lines) {
    if (lines->count == 0) {
        RESIZE(lines->items, ++lines->count);
        lines->items[0] = 0;
    }
}

static void complete(FigureSettings *settings, const Table *table) {
    bool is_result = false;
    const char *measure = figure_settings_usual_measure(table, &is_result);
    if (settings->y.count == 0 && measure) {
        names_add(&settings->y, measure);
    }
    for (size_t c = 0; settings->y.count == 0 && c < table->column_count; c++) {
        if (line_sem_of(table->columns[c].name, table)) {
            names_add(&settings->y, table->columns[c].name);
        }
    }
    line_complete_bands(settings, table);
    if (is_result && settings->by.count == 0) {
        figure_settings_take_spare_groups(settings, table, &settings->by);
    }
    figure_settings_take_spare_axes(settings, table, &settings->panel);
    add_zero(&settings->x_lines);
    add_zero(&settings->y_lines);
}

const FigureKind evoked_figure = {
    "evoked", DRAWN_AS_LINES, .usual_x = "lag", .complete = complete, .style = line_style,
};

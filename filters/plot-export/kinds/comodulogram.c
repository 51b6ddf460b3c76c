/* Phase-amplitude coupling for each frequency of phase and of amplitude, a panel for each pair. */
#include "plot-export/kinds/heat.h"

static void complete(FigureSettings *settings, const Table *table) {
    if (settings->y.count == 0) {
        names_add(&settings->y, "amplitude_frequency");
    }
    settings->z = settings->z ? settings->z : "pac";
    if (settings->panel.count == 0 && figure_settings_axis_named(table, "pair")) {
        figure_settings_take_spare_groups(settings, table, &settings->panel);
        names_add(&settings->panel, "pair");
    }
    heat_complete_panels(settings, table);
}

const FigureKind comodulogram_figure = {
    "comodulogram",          DRAWN_AS_MAP, .usual_x = "phase_frequency", .complete = complete,
    .arrange = heat_arrange,
};

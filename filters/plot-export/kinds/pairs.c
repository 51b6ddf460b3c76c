/* A matrix of pairs of channels: A:B is in row A and column B. It is not mirrored, since a phase
 * difference, or coupling of phase to amplitude, is not the same the other way round. */
#include "plot-export/kinds/heat.h"

static void complete(FigureSettings *settings, const Table *table) {
    if (settings->y.count == 0) {
        names_add(&settings->y, figure_settings_first_x(settings));
    }
    heat_complete_panels(settings, table);
}

static bool prepare(Table *rows, FigureSettings *settings, Error *err) {
    static const char *halves[] = {"first of pair", "second of pair"};
    size_t pairs = 0;
    if (!table_find(rows, settings->y.items[0], &pairs, err)) {
        return false;
    }
    size_t first = table_add_column(rows, halves[0], "");
    size_t second = table_add_column(rows, halves[1], "");
    for (size_t row = 0; row < rows->row_count; row++) {
        const char *name = cell_name(rows->columns[pairs].cells[row]);
        const char *colon = strchr(name, ':');
        if (!colon) {
            return FAIL(err, "'%s' in column '%s' is not a pair such as CA1:EC3", name,
                        rows->columns[pairs].name);
        }
        rows->columns[first].cells[row] = cell_label_bytes(name, (size_t)(colon - name));
        rows->columns[second].cells[row] = cell_label(colon + 1);
    }
    settings->y = (Names){.count = 1, .items = &halves[0]};
    settings->x = (Names){.count = 1, .items = &halves[1]};
    return true;
}

const FigureKind pairs_figure = {
    "pairs",
    DRAWN_AS_MAP,
    .usual_x = "pair",
    .complete = complete,
    .prepare = prepare,
    .arrange = heat_arrange,
};

/* Responses around an event, with their bands: what summarize makes of epochs. */
#include "plot-export/kinds/line.h"

#include "base/memory.h"

/* NULL unless the name is that of a mean, and the table has its SEM. */
static const char *sem_of(const char *name, const Table *table) {
    size_t stem = strlen(name) - size_min(strlen(name), strlen("mean"));
    const char *sem = intern_format("%.*ssem", (int)stem, name);
    return strcmp(name + stem, "mean") == 0 && table_has(table, sem, NULL) ? sem : NULL;
}

static void add_zero(Numbers *lines) {
    if (lines->count == 0) {
        RESIZE(lines->items, ++lines->count);
        lines->items[0] = 0;
    }
}

static void complete(FigureSettings *settings, const Table *table) {
    for (size_t c = 0; settings->y.count == 0 && c < table->column_count; c++) {
        if (sem_of(table->columns[c].name, table)) {
            names_add(&settings->y, table->columns[c].name);
        }
    }
    bool has_bands = settings->error.count + settings->low.count > 0;
    bool is_summary = false;
    for (size_t i = 0; i < settings->y.count; i++) {
        const char *sem = sem_of(settings->y.items[i], table);
        is_summary |= sem != NULL;
        if (!has_bands) {
            names_add(&settings->error, sem ? sem : "-");
        }
    }
    /* A summary's columns that are not along its axes are those that it was grouped by. */
    bool takes_groups = is_summary && table->axis_count > 0 && settings->by.count == 0;
    for (size_t c = 0; takes_groups && c < table->column_count; c++) {
        if (!table->columns[c].along && !figure_settings_use(settings, table, c)) {
            names_add(&settings->by, table->columns[c].name);
        }
    }
    figure_settings_take_spare_axes(settings, table, &settings->panel);
    add_zero(&settings->x_lines);
    add_zero(&settings->y_lines);
}

const FigureKind evoked_figure = {
    "evoked", DRAWN_AS_LINES, .usual_x = "lag", .complete = complete, .style = line_style,
};

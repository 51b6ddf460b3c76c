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

/* A mean's SEM, or else an effect's interval. */
static void find_bands(FigureSettings *settings, const Table *table) {
    bool has_sem = false;
    for (size_t i = 0; i < settings->y.count; i++) {
        has_sem |= sem_of(settings->y.items[i], table) != NULL;
    }
    for (size_t i = 0; i < settings->y.count; i++) {
        const char *sem = sem_of(settings->y.items[i], table);
        const char *low = intern_format("%s_low", settings->y.items[i]);
        const char *high = intern_format("%s_high", settings->y.items[i]);
        bool has_interval = table_has(table, low, NULL) && table_has(table, high, NULL);
        if (has_sem) {
            names_add(&settings->error, sem ? sem : "-");
        } else {
            names_add(&settings->low, has_interval ? low : "-");
            names_add(&settings->high, has_interval ? high : "-");
        }
    }
}

static void complete(FigureSettings *settings, const Table *table) {
    bool is_result = false;
    const char *measure = figure_settings_usual_measure(table, &is_result);
    if (settings->y.count == 0 && measure) {
        names_add(&settings->y, measure);
    }
    for (size_t c = 0; settings->y.count == 0 && c < table->column_count; c++) {
        if (sem_of(table->columns[c].name, table)) {
            names_add(&settings->y, table->columns[c].name);
        }
    }
    if (settings->error.count + settings->low.count + settings->high.count == 0) {
        find_bands(settings, table);
    }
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

#include "plot-export/figure/figure.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "cli/report.h"
#include "plot-export/figure/kind.h"
#include "plot-export/figure/label_text.h"
#include "plot-export/figure/roles.h"
#include "stats/significance.h"
#include "table/cells.h"

/* Panels are ordered by separate --y column, then --panel group, then --x column. Series are
 * ordered by --by group, then --y column. */
typedef struct {
    Figure *figure;
    const Table *table;
    Roles roles;
    size_t tiers;  /* sets of panels: one for each separate --y column */
    size_t groups; /* of --panel */
    size_t shared; /* --y columns in one panel */
} FigureBuilder;

void panel_add_note(Panel *panel, Note note) {
    RESERVE(panel->notes, panel->note_capacity, panel->note_count + 1);
    panel->notes[panel->note_count++] = note;
}

/* A number says little by itself, so it follows its column's name unless `bare`. */
static const char *group_name(const Groups *groups, const Table *table, size_t group, bool bare) {
    const char *name = "";
    for (size_t c = 0; group < groups_count(groups) && c < groups->column_count; c++) {
        Cell cell = groups_cells(groups, group)[c];
        const char *column = table->columns[groups->columns[c]].name;
        name = label_join(name, bare || cell_is_label(cell)
                                    ? label_cell(cell)
                                    : intern_format("%s %s", column, label_cell(cell)));
    }
    return name;
}

static void name_series(FigureBuilder *builder) {
    Figure *figure = builder->figure;
    const Groups *groups = &builder->roles.series;
    bool titled = groups->column_count == 1 && builder->shared == 1 && figure->kind->has_legend;
    figure->legend_title = titled ? builder->table->columns[groups->columns[0]].name : NULL;
    for (size_t group = 0; group < size_max(groups_count(groups), 1); group++) {
        const char *name = group_name(groups, builder->table, group, titled);
        for (size_t i = 0; i < builder->shared; i++) {
            const Ordinate *y = &builder->roles.y[i];
            bool both = builder->shared > 1 || groups->column_count == 0;
            names_add(&figure->series_names, label_join(name, both ? y->name : ""));
            names_add(&figure->series_units, y->column->unit);
        }
    }
}

/* Several columns on one axis are named in the legend, which leaves the unit to the axis. */
static const char *measures_label(const Ordinate *measures, size_t count) {
    const char *unit = measures[0].column->unit;
    for (size_t i = 1; i < count; i++) {
        unit = measures[i].column->unit == unit ? unit : "";
    }
    return count > 1 ? label_unit(unit) : label_with_unit(measures[0].name, unit);
}

static const char *chosen_label(const Names *given, size_t index, const char *otherwise) {
    if (given->count == 1) {
        return given->items[0];
    }
    return index < given->count ? given->items[index] : otherwise;
}

/* `categories` is the column that names them, or NULL for an axis of numbers. */
static void start_axis(const FigureBuilder *builder, Scale *axis, const char *name,
                       const char *label, const Column *categories) {
    const FigureSettings *settings = builder->figure->settings;
    axis->label = intern(label);
    axis->categorical = categories != NULL;
    axis->log = !categories && figure_settings_log(settings, name);
    for (size_t i = 0; categories && i < settings->order.count; i++) {
        Cell value = cell_of_text(settings->order.items[i]);
        for (size_t row = 0; row < builder->table->row_count; row++) {
            if (cell_equal(categories->cells[row], value)) {
                scale_place(axis, value);
            }
        }
    }
}

static void start_panel(FigureBuilder *builder, size_t index) {
    Figure *figure = builder->figure;
    const FigureSettings *settings = figure->settings;
    const Roles *roles = &builder->roles;
    size_t rows = builder->table->row_count;
    size_t which_x = index % roles->x_count;
    size_t group = index / roles->x_count % builder->groups;
    size_t tier = index / roles->x_count / builder->groups;
    bool own_axes = settings->free_axes;

    Panel *panel = &figure->panels[index];
    panel->title = intern(group_name(&roles->panels, builder->table, group, false));
    panel->series = NEW(Series, figure->series_names.count);
    panel->x = &figure->axes[own_axes ? index : which_x];
    panel->y = &figure->axes[figure->panel_count + (own_axes ? index : tier)];

    const Column *x = roles->x[which_x];
    const Ordinate *y = &roles->y[tier];
    const char *x_label = label_with_unit(x->name, x->unit);
    const char *y_label = measures_label(y, builder->shared);
    start_axis(builder, panel->x, "x", chosen_label(&settings->x_labels, which_x, x_label),
               figure->kind->has_categories || cells_have_label(x->cells, rows) ? x : NULL);
    panel->x->is_axis = x->is_axis;
    start_axis(builder, panel->y, "y", chosen_label(&settings->y_labels, tier, y_label),
               cells_have_label(y->column->cells, rows) ? y->column : NULL);
}

static size_t default_across(const FigureBuilder *builder) {
    size_t count = builder->figure->panel_count;
    size_t in_tier = count / builder->tiers;
    if (builder->tiers > 1 && in_tier > 1) {
        return in_tier;
    }
    if (builder->groups > 1 && builder->roles.x_count > 1) {
        return builder->roles.x_count;
    }
    return count <= 3 ? count : (size_t)ceil(sqrt((double)count));
}

static void meet_groups(Groups *groups, const Table *table, const Names *order) {
    for (size_t i = 0; i < order->count; i++) {
        Cell value = cell_of_text(order->items[i]);
        for (size_t c = 0; c < groups->column_count; c++) {
            for (size_t row = 0; row < table->row_count; row++) {
                if (cell_equal(table->columns[groups->columns[c]].cells[row], value)) {
                    groups_of_row(groups, table, row);
                }
            }
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        groups_of_row(groups, table, row);
    }
}

static bool start_panels(FigureBuilder *builder, Error *err) {
    Figure *figure = builder->figure;
    Roles *roles = &builder->roles;
    meet_groups(&roles->panels, builder->table, &figure->settings->order);
    meet_groups(&roles->series, builder->table, &figure->settings->order);
    builder->tiers = figure->settings->separate ? roles->y_count : 1;
    builder->shared = figure->settings->separate ? 1 : roles->y_count;
    builder->groups = size_max(groups_count(&roles->panels), 1);
    size_t panels = builder->tiers * builder->groups * roles->x_count;
    size_t series = groups_count(&roles->series) * builder->shared;
    if (panels > MAX_PANELS || series > MAX_SERIES) {
        return FAIL(err,
                    "the figure would have %zu panels and %zu series, past the limit of %d "
                    "or %d; check --panel and --by",
                    panels, series, MAX_PANELS, MAX_SERIES);
    }
    name_series(builder);
    figure->series_in_row = builder->shared;
    figure->panel_count = panels;
    figure->panels = NEW(Panel, panels);
    figure->axes = NEW(Scale, 2 * panels);
    size_t across = (size_t)figure->settings->across;
    figure->across = across > 0 ? size_min(across, panels) : default_across(builder);
    for (size_t index = 0; index < panels; index++) {
        start_panel(builder, index);
    }
    if (roles->z) {
        const char *label = figure->settings->z_label;
        start_axis(builder, &figure->z, "z",
                   label ? label : label_with_unit(roles->z->name, roles->z->unit), NULL);
    }
    return true;
}

static Point point_of(FigureBuilder *builder, Panel *panel, double x, const Ordinate *y,
                      size_t row) {
    Cell cell = y->column->cells[row];
    Point point = {x, scale_place(panel->y, cell), NAN, NAN, NAN};
    double low = y->error ? cell - y->error[row] : y->low ? y->low[row] : NAN;
    double high = y->error ? cell + y->error[row] : y->high ? y->high[row] : NAN;
    if (!isnan(point.y) && isfinite(low) && isfinite(high)) {
        point.low = fmin(low, high);
        point.high = fmax(low, high);
        panel->y->fractional = true;
    }
    if (builder->roles.z) {
        point.z = scale_place(&builder->figure->z, builder->roles.z->cells[row]);
    }
    return point;
}

/* A p-value becomes stars; a label, such as contrast's `stars`, stands as it is. */
static const char *stars_of(const FigureBuilder *builder, size_t row) {
    Cell cell = builder->roles.stars ? builder->roles.stars->cells[row] : CELL_MISSING;
    const char *text = cell_is_number(cell) ? significance_stars(cell) : cell_name(cell);
    return strcmp(text, "ns") == 0 && !builder->figure->kind->marks_ns ? "" : text;
}

/* 0 for a row that does not pass. */
static double cluster_of(const FigureBuilder *builder, size_t row, const char *stars) {
    Cell cluster = builder->roles.clusters ? builder->roles.clusters->cells[row] : 1;
    if (!*stars || strcmp(stars, "ns") == 0) {
        return 0;
    }
    return cluster > 0 ? cluster : 0.5;
}

static void add_row(FigureBuilder *builder, size_t index, size_t row) {
    Figure *figure = builder->figure;
    Roles *roles = &builder->roles;
    Panel *panel = &figure->panels[index];
    double x = scale_place(panel->x, roles->x[index % roles->x_count]->cells[row]);
    size_t tier = index / roles->x_count / builder->groups;
    size_t first = groups_of_row(&roles->series, builder->table, row) * builder->shared;
    double count = (double)figure->series_names.count;
    Note note = {{NAN, NAN}, NAN, stars_of(builder, row)};
    for (size_t i = 0; !isnan(x) && i < builder->shared; i++) {
        double side = ((double)(first + i) + 0.5) / count - 0.5;
        double at = x + side * figure->kind->spread;
        Point point = point_of(builder, panel, at, &roles->y[tier + i], row);
        point.cluster = cluster_of(builder, row, note.text);
        if (!figure->kind->is_map || !isnan(point.y)) {
            series_add(&panel->series[first + i], point);
        }
        note.span = (Interval){fmin(note.span.from, at), at};
        note.y = fmax(note.y, fmax(point.y, point.high));
    }
    if (*note.text && !isnan(note.y)) {
        panel_add_note(panel, note);
    }
}

/* A live figure is drawn many times, and says so once. A spectrum is expected to lose 0 Hz. */
static void warn_of_hidden(const Figure *figure) {
    static bool warned;
    size_t count = figure->z.hidden_count;
    for (size_t i = figure->settings->log_is_usual ? figure->panel_count : 0;
         i < 2 * figure->panel_count; i++) {
        count += figure->axes[i].hidden_count;
    }
    if (count > 0 && !warned) {
        warned = true;
        WARN("a logarithmic axis leaves out %zu values of 0 or less; --log none shows them", count);
    }
}

bool figure_build(Figure *figure, const Table *table, const FigureSettings *settings, Error *err) {
    *figure = (Figure){.settings = settings, .kind = settings->kind};
    FigureBuilder builder = {.figure = figure, .table = table};
    Roles *roles = &builder.roles;
    bool ok = roles_assign(roles, table, settings, err) && start_panels(&builder, err);
    for (size_t row = 0; ok && row < table->row_count; row++) {
        size_t group = groups_of_row(&roles->panels, table, row);
        for (size_t tier = 0; tier < builder.tiers; tier++) {
            for (size_t x = 0; x < roles->x_count; x++) {
                add_row(&builder, (tier * builder.groups + group) * roles->x_count + x, row);
            }
        }
    }
    roles_free(roles);
    warn_of_hidden(figure);
    return ok;
}

void figure_free(Figure *figure) {
    for (size_t p = 0; p < figure->panel_count; p++) {
        for (size_t s = 0; s < figure->series_names.count; s++) {
            free(figure->panels[p].series[s].points);
        }
        free(figure->panels[p].series);
        free(figure->panels[p].notes);
        scale_free(&figure->axes[p]);
        scale_free(&figure->axes[figure->panel_count + p]);
    }
    free(figure->panels);
    free(figure->axes);
    scale_free(&figure->z);
    names_free(&figure->series_names);
    names_free(&figure->series_units);
}

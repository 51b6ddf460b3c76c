#include "plot-export/figure/settings.h"

#include "base/memory.h"
#include "plot-export/figure/kind.h"
#include "table/patterns.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_SIZE_MM = 30, LARGEST_SIZE_MM = 1000 };

bool figure_settings_ask_for_figure(const FigureSettings *settings) {
    return settings->kind_name || settings->x.count > 0 || settings->y.count > 0;
}

const char *figure_settings_first_x(const FigureSettings *settings) {
    if (settings->x.count > 0) {
        return settings->x.items[0];
    }
    return settings->kind->usual_x ? settings->kind->usual_x : "time";
}

bool figure_settings_log(const FigureSettings *settings, const char *axis) {
    return names_find(&settings->log, axis, NULL);
}

static bool check_counts(const FigureSettings *settings, Error *err) {
    const struct {
        const char *option;
        const Names *names;
    } lists[] = {{"error", &settings->error},
                 {"low", &settings->low},
                 {"high", &settings->high},
                 {"labels", &settings->labels}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t count = lists[i].names->count;
        if (count > 0 && count != settings->y.count) {
            return FAIL_USAGE(err, "--%s has %zu names and --y has %zu; give one for each",
                              lists[i].option, count, settings->y.count);
        }
    }
    if (settings->low.count != settings->high.count ||
        (settings->low.count > 0 && settings->error.count > 0)) {
        return FAIL_USAGE(err, "give either --error, or both --low and --high");
    }
    return true;
}

static bool check_axes(const FigureSettings *settings, Error *err) {
    for (size_t i = 0; i < settings->log.count; i++) {
        const char *axis = settings->log.items[i];
        if ((strlen(axis) != 1 || !strchr("xyz", *axis)) && strcmp(axis, "none") != 0) {
            return FAIL_USAGE(err, "--log takes x, y, z or none, not '%s'", axis);
        }
    }
    if ((figure_settings_log(settings, "x") && settings->x_range.from <= 0) ||
        (figure_settings_log(settings, "y") && settings->y_range.from <= 0) ||
        (figure_settings_log(settings, "z") && settings->z_range.from <= 0)) {
        return FAIL_USAGE(err, "the range of a logarithmic axis must start above 0");
    }
    const Numbers *size = &settings->size;
    if (size->count > 0 &&
        (size->count != 2 || fmin(size->items[0], size->items[1]) < SMALLEST_SIZE_MM ||
         fmax(size->items[0], size->items[1]) > LARGEST_SIZE_MM)) {
        return FAIL_USAGE(err, "--size is a width and a height, each from %d to %d mm",
                          SMALLEST_SIZE_MM, LARGEST_SIZE_MM);
    }
    return true;
}

static bool check(const FigureSettings *settings, Error *err) {
    bool heat = settings->kind->is_map;
    if (heat != (settings->z != NULL) || (heat && settings->y.count != 1)) {
        return FAIL_USAGE(err, "a map takes a kind such as --plot heat, with --x, one --y and --z");
    }
    if (heat && settings->by.count > 0) {
        return FAIL_USAGE(err, "a map has no series; use --panel instead of --by");
    }
    if (!isnan(settings->last) && !isnan(settings->x_range.from)) {
        return FAIL_USAGE(err, "give --last or --x-range, not both");
    }
    if (settings->fit && !settings->kind->takes_fit) {
        return FAIL_USAGE(err, "--fit needs --plot scatter");
    }
    return check_counts(settings, err) && check_axes(settings, err);
}

enum { COLUMN_LISTS = 7, ALL_LISTS = 9 };

/* The lists that completing may alter, and which are therefore copies. Those of columns are first.
 */
static Names *list_at(FigureSettings *settings, size_t index) {
    Names *lists[ALL_LISTS] = {&settings->x,     &settings->y,    &settings->error,
                               &settings->low,   &settings->high, &settings->by,
                               &settings->panel, &settings->log,  &settings->y_labels};
    return lists[index];
}

static Numbers copy_numbers(Numbers numbers) {
    Numbers copy = {numbers.count, NEW(double, numbers.count)};
    for (size_t i = 0; i < numbers.count; i++) {
        copy.items[i] = numbers.items[i];
    }
    return copy;
}

static void complete_stars(FigureSettings *settings, const Table *table) {
    if (!settings->stars && !settings->kind->takes_fit && table_has(table, "p_corrected", NULL)) {
        settings->stars = "p_corrected";
    } else if (settings->stars && strcmp(settings->stars, "-") == 0) {
        settings->stars = NULL;
    }
    bool corrected = settings->stars && strcmp(settings->stars, "p_corrected") == 0;
    settings->clusters = corrected && table_has(table, "cluster", NULL) ? "cluster" : NULL;
}

bool figure_settings_complete(FigureSettings *settings, const FigureSettings *given,
                              const FigureKind *kind, const Table *table, Error *err) {
    *settings = *given;
    settings->kind = kind;
    for (size_t i = 0; i < ALL_LISTS; i++) {
        Names *list = list_at(settings, i);
        Names copy = {0};
        names_add_all(&copy, list);
        *list = copy;
        if (i < COLUMN_LISTS) {
            patterns_expand(list, table);
        }
    }
    settings->x_lines = copy_numbers(given->x_lines);
    settings->y_lines = copy_numbers(given->y_lines);
    complete_stars(settings, table);
    if (kind->complete) {
        kind->complete(settings, table);
    }
    return check(settings, err);
}

void figure_settings_free(FigureSettings *settings) {
    for (size_t i = 0; i < ALL_LISTS; i++) {
        names_free(list_at(settings, i));
    }
    free(settings->x_lines.items);
    free(settings->y_lines.items);
}

static bool names_column(const char *name, const Table *table, size_t column) {
    size_t found = 0;
    return name && table_means(table, name, &found) && found == column;
}

bool figure_settings_use(const FigureSettings *settings, const Table *table, size_t column) {
    const char *const singles[] = {figure_settings_first_x(settings), settings->z, settings->stars,
                                   settings->clusters};
    FigureSettings copy = *settings;
    bool used = false;
    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        used = used || names_column(singles[i], table, column);
    }
    for (size_t i = 0; i < COLUMN_LISTS; i++) {
        const Names *list = list_at(&copy, i);
        for (size_t k = 0; k < list->count; k++) {
            used = used || names_column(list->items[k], table, column);
        }
    }
    return used;
}

bool figure_settings_axis_named(const Table *table, const char *name) {
    size_t column = 0;
    return table_has(table, name, &column) && table->columns[column].is_axis;
}

/* An axis has a part too if x is a column that varies along it alone. */
bool figure_settings_axis_is_spare(const FigureSettings *settings, const Table *table,
                                   size_t column) {
    AxisSet along = table->columns[column].along;
    bool spare = table->columns[column].storage == STORED_AXIS && table_width(table, along) > 1;
    for (size_t c = 0; spare && c < table->column_count; c++) {
        bool is_x = names_column(figure_settings_first_x(settings), table, c);
        spare = c == column ? !figure_settings_use(settings, table, c)
                            : !is_x || table->columns[c].along != along;
    }
    return spare;
}

void figure_settings_take_spare_axes(FigureSettings *settings, const Table *table, Names *role) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (figure_settings_axis_is_spare(settings, table, c)) {
            names_add(role, table->columns[c].name);
        }
    }
}

const char *figure_settings_usual_measure(const Table *table, bool *is_result) {
    const char *first = NULL;
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        if (!column->along || column->storage == STORED_AXIS) {
            continue;
        }
        const char *ending = strrchr(column->name, '_');
        *is_result = name_among(column->name, (const char *const[]){"rho", "difference", NULL}) ||
                     (strcmp(ending ? ending + 1 : column->name, "mean") == 0 &&
                      column->storage == STORED_CELLS);
        if (*is_result) {
            return column->name;
        }
        first = first ? first : column->name;
    }
    *is_result = false;
    return first;
}

void figure_settings_take_spare_groups(FigureSettings *settings, const Table *table, Names *role) {
    /* A count, and a contrast's sides, follow from the groups, and tell none apart. */
    bool is_contrast = table_has(table, "difference", NULL);
    for (size_t c = 0; table->axis_count > 0 && c < table->column_count; c++) {
        const char *name = table->columns[c].name;
        bool follows = name == intern("n") ||
                       (is_contrast && name_among(name, (const char *const[]){"a", "b", NULL}));
        if (!table->columns[c].along && !follows && !figure_settings_use(settings, table, c)) {
            names_add(role, table->columns[c].name);
        }
    }
}

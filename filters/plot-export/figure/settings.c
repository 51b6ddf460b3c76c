#include "plot-export/figure/settings.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { SMALLEST_SIZE_MM = 30, LARGEST_SIZE_MM = 1000 };

bool settings_ask_for_figure(const FigureSettings *settings) {
    return settings->kind_given || settings->x.count > 0 || settings->y.count > 0;
}

const char *settings_first_x(const FigureSettings *settings) {
    if (settings->x.count > 0) {
        return settings->x.items[0];
    }
    return settings->kind == PLOT_SPECTRUM ? "frequency" : "time";
}

bool settings_log(const FigureSettings *settings, const char *axis) {
    if (settings->kind == PLOT_TRACE && strcmp(axis, "y") == 0) {
        return false;
    }
    if (settings->log.count == 0) {
        return settings->kind == PLOT_SPECTRUM && strcmp(axis, "z") != 0;
    }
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
    if ((settings_log(settings, "x") && settings->x_range.from <= 0) ||
        (settings_log(settings, "y") && settings->y_range.from <= 0) ||
        (settings_log(settings, "z") && settings->z_range.from <= 0)) {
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

bool settings_check(const FigureSettings *settings, Error *err) {
    bool heat = settings->kind == PLOT_HEAT;
    if (heat != (settings->z != NULL) || (heat && settings->y.count != 1)) {
        return FAIL_USAGE(err, "a heat map takes --plot heat with --x, one --y and --z");
    }
    if (heat && settings->by.count > 0) {
        return FAIL_USAGE(err, "a heat map has no series; use --panel instead of --by");
    }
    if (!isnan(settings->last) && !isnan(settings->x_range.from)) {
        return FAIL_USAGE(err, "give --last or --x-range, not both");
    }
    if (settings->fit && settings->kind != PLOT_SCATTER) {
        return FAIL_USAGE(err, "--fit needs --plot scatter");
    }
    return check_counts(settings, err) && check_axes(settings, err);
}

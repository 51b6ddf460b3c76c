#include "plot-export/kinds/kinds.h"

#include "base/memory.h"

#define EACH_KIND(KIND)                                                                            \
    KIND(line_figure)                                                                              \
    KIND(scatter_figure)                                                                           \
    KIND(bar_figure)                                                                               \
    KIND(heat_figure)                                                                              \
    KIND(spectrum_figure)                                                                          \
    KIND(trace_figure)                                                                             \
    KIND(evoked_figure)                                                                            \
    KIND(trials_figure)                                                                            \
    KIND(pairs_figure)                                                                             \
    KIND(comodulogram_figure)

#define DECLARE(kind) extern const FigureKind kind;
EACH_KIND(DECLARE)
#define LIST(kind) &(kind),
static const FigureKind *const kinds[] = {EACH_KIND(LIST)};

const char *figure_kind_names(void) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        names_add(&names, kinds[i]->name);
    }
    return names_join(&names);
}

const FigureKind *figure_kind_named(const char *name, Error *err) {
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(name, kinds[i]->name) == 0) {
            return kinds[i];
        }
    }
    error_set(err, ERROR_USAGE, "--plot: '%s' is not one of %s", name, figure_kind_names());
    return NULL;
}

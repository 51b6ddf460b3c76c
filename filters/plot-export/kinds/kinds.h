/* Every kind of figure. */
#pragma once

#include "plot-export/figure/kind.h"

/* "line, scatter" and so on. */
const char *figure_kind_names(void);
CHECKED const FigureKind *figure_kind_named(const char *name, Error *err);

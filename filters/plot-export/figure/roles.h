/* Which columns of a table play which part in a figure. */
#pragma once

#include "plot-export/figure/settings.h"
#include "table/groups.h"

/* One of the --y columns. */
typedef struct {
    const Column *column;
    const char *name;
    const double *error; /* each is NULL where not asked for */
    const double *low;
    const double *high;
} Ordinate;

typedef struct {
    size_t x_count;
    const Column **x;
    Column row_numbers; /* stands for x where the table has no obvious one */
    size_t y_count;
    Ordinate *y;
    const Column *z;
    const Column *stars;
    const Column *clusters; /* that go with p_corrected */
    Groups series;
    Groups panels;
} Roles;

/* `roles` starts as {0}, and is freed by its caller even after a failure. */
CHECKED bool roles_assign(Roles *roles, const Table *table, const FigureSettings *settings,
                          Error *err);
void roles_free(Roles *roles);

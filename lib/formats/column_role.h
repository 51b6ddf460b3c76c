/* What each column of a table of samples holds. */
#pragma once

#include "formats/reader.h"

/* How many first rows show it. */
enum { TELLING_ROWS = 9 };

typedef enum { ROLE_CHANNEL, ROLE_TIME, ROLE_STAMP, ROLE_COUNTER, ROLE_MARKER, ROLE_TEXT } Role;

/* By its name and the table's first rows. One that --channels names is a channel. */
Role column_role(const Table *table, size_t column, const ReadOptions *options);
/* Whether TELLING_ROWS values rise as times in seconds do, whatever their column is called. */
bool rises_at_rate(const double *values, double rate);
/* How many of the first steps are within `reach` of `step`. */
size_t steps_near(const double *values, size_t steps, double step, double reach);

/* A table read as a signal: a row is a sample, and a column a channel, a time stamp or a marker. */
#pragma once

#include "formats/reader.h"

/* How many first rows show what a column holds. */
enum { TELLING_ROWS = 9 };

/* Whether that many values rise as times in seconds do, whatever their column is called. */
bool rises_at_rate(const double *values, double rate);

/* Takes over the reader of a table whose options have a rate, even on failure. */
CHECKED Reader *table_signal_open(Reader *table, Error *err);

/* A table read as a signal: a row is a sample, and a column a channel, a time stamp or a marker. */
#pragma once

#include "formats/reader.h"

/* Whether it is a table that has a rate, from the options or by its own kind. */
bool table_is_signal(const Reader *reader);
/* Takes over the reader of such a table, even on failure. */
CHECKED Reader *table_signal_open(Reader *table, Error *err);

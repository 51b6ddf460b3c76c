/* A table read as a signal: a row is a sample, and a column a channel, a time stamp or a marker. */
#pragma once

#include "formats/reader.h"

/* Takes over the reader of a table whose options have a rate, even on failure. */
CHECKED Reader *table_signal_open(Reader *table, Error *err);

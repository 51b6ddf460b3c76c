/* Sessions whose files are named by a date that does not start with the year, such as
 * m1_12162016.csv, and which a shell therefore lists out of order. */
#pragma once

#include "base/text.h"
#include "formats/reader.h"

/* With a stated `order`, sorts each run of dated paths by date. Otherwise, fails if they are in the
 * order of text, and not in that of their likeliest dates. Sets a flag in `dated` for each path
 * whose place the dates account for. */
CHECKED bool dates_arrange(Names *paths, DateOrder order, bool *dated, Error *err);

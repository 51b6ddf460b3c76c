/* Guards against the order in which a shell expands day*.csv: day1, day10, day2. */
#pragma once

#include "formats/reader.h"

/* Sorts the paths by date, if their order of `dates` is stated. Fails if names that differ only in
 * their numbers or dates are in the order of text, and not of those. */
CHECKED bool order_arrange(Names *paths, DateOrder dates, Error *err);

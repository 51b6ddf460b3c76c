/* Guards against the order in which a shell expands day*.csv: day1, day10, day2. */
#pragma once

#include "base/text.h"

/* Fails if names that differ only in their numbers are in the order of text, and not of those. */
CHECKED bool order_check(const Names *paths, Error *err);

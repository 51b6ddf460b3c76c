/* Catches a table that was saved after sorting it by something other than time. */
#pragma once

#include "model/subjects.h"

/* Warns, once, if a column `trial` shows that some subject's rows are out of order. It is no error,
 * since some tasks number their items and then shuffle them. */
void warn_if_out_of_order(const Subjects *subjects, const Table *table);

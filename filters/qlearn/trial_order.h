/* Catches a table that was saved after sorting it by something other than time. */
#pragma once

#include "model/subjects.h"

/* Fails if a column `trial` shows that some subject's rows are out of order. */
CHECKED bool subjects_check_order(const Subjects *subjects, const Table *table, Error *err);

/* The tests of trials in sequence need them in order of time, which sorting a sheet undoes. */
#pragma once

#include "inference/cell_reader.h"

/* Fails if the numbers of the cell's trials show that they have been moved. */
CHECKED bool trial_order_check(const CellReader *reader, Error *err);

/* When a row of a table happened, as far as the names of its columns tell. */
#pragma once

#include "stream/frame.h"
#include "table/event_time.h"

/* The row's clock, and the latest of its times, which is NAN if it has none. */
Mark row_time(const Table *table, size_t row);

/* Fits the offsets of a whole table: one for each group of rows and clock of the recording. */
#pragma once

#include "align/sync_events.h"

/* Makes the table of offsets in the empty `offsets`. Rows that do not know their clock are tried
 * against every clock, and at least one must match. */
CHECKED bool clock_fit(const Table *table, size_t pulse_column, const Names *by,
                       const SyncEvents *sync, double tolerance, Table *offsets, Error *err);

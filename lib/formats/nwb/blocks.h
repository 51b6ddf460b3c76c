/* The tables of an NWB file that plot-export wrote: how they describe their columns, and those that
 * have axes. */
#pragma once

#include "formats/nwb/data.h"

enum { NWB_MOST_CELLS = 1 << 27 }; /* in one table */

/* A column's description is "NAME (UNIT), by row, AXIS, AXIS", without the parts that do not apply.
 */
typedef struct {
    const char *name;
    const char *unit;
    const char *axes; /* "" when it has one value a row */
} NwbHeading;

NwbHeading nwb_heading(hid_t file, const char *column_path);
/* Reads a table that has axes, and otherwise leaves it empty. Adds to `lists` the paths of the
 * tables that only hold its axes and levels. */
CHECKED bool nwb_read_blocks(hid_t file, const char *path, Table *table, Names *lists, Error *err);

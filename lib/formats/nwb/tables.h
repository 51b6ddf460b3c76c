/* The tables of an NWB file: intervals, units, and those that plot-export puts under analysis. */
#pragma once

#include "formats/nwb/data.h"
#include "formats/recording.h"

/* `paths` are those of the groups that have a dataset `id`. `exported` says that plot-export wrote
 * the file. A damaged table is left out with a warning, unless it says which times are invalid. */
CHECKED bool nwb_add_tables(Recording *recording, hid_t file, const Names *paths, bool exported,
                            Error *err);

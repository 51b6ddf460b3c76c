/* The time series of an NWB file as tracks, and as events. */
#pragma once

#include "formats/nwb/data.h"
#include "formats/recording.h"

/* `paths` are those of the groups that have a dataset `data`. `exported` says that plot-export
 * wrote the file. A series that cannot be read is noted as damaged, or left out with a warning. */
void nwb_add_series(Recording *recording, hid_t file, const Names *paths, bool exported);

/* An ElectricalSeries of an NWB file as a track. Errors do not name the file. */
#pragma once

#include "formats/nwb/data.h"
#include "formats/recording.h"

/* Adds the track, which is named by its path. One that is not a table of numbers gets a warning. */
CHECKED bool nwb_add_series(Recording *recording, hid_t file, const char *path, Error *err);

/* The spike times of an NWB file's table of units. */
#pragma once

#include "formats/nwb/data.h"
#include "formats/recording.h"

#define NWB_UNITS "units"

/* `units` is that table, whose first column, the ids, is renamed `neuron`. Errors do not name the
 * file. */
CHECKED bool nwb_add_spikes(Recording *recording, hid_t file, Table *units, Error *err);

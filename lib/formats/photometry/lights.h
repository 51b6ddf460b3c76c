/* A table of fibre photometry whose rows alternate between lights, as Neurophotometrics writes it.
 * Each turn through the lights is a sample, with a channel for each column under each light. */
#pragma once

#include "formats/recording.h"

/* Whether it has the columns of Neurophotometrics, and so is a signal even without --rate. */
bool lights_are_declared(const Table *table);
/* Finds the column that names each row's light, by its name and the first rows. */
bool lights_find_column(const Table *table, const ReadOptions *options, size_t *column);
/* From all the rows. */
CHECKED bool lights_add_track(Recording *recording, const Input *input, const Table *table,
                              size_t column, Error *err);

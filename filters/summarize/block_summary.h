/* A summary of a table with axes, made from its blocks. It has the axes that are grouped by. */
#pragma once

#include "summarize/summary.h"

/* Whether it can be made so. Otherwise it is made from the rows of the long table. */
bool block_summary_suits(const Summary *summary, const Table *table);
/* `table` has the centres of bins in place of the binned values, here and when adding. */
CHECKED bool block_summary_start(Summary *summary, const Table *table, const Names *keys_and_unit,
                                 Error *err);
/* The tally that the result is made from: where there are units, that of their means. */
const BlockTally *block_summary_tally(const Summary *summary);
/* Once all rows are added: tallies the units' means, if there are units. */
CHECKED bool block_summary_average_units(Summary *summary, Error *err);
/* Adds a group's row to the result. */
CHECKED bool block_summary_add_row(Summary *summary, size_t group, Error *err);

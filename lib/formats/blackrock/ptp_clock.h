/* Time 0 for Blackrock files on a PTP clock. That counts nanoseconds from 1970, where a double
 * cannot tell them apart, and is shared by all the devices of a Gemini system. */
#pragma once

#include "formats/reader.h"

enum { PTP_TICK_RATE = 1000000000 };

/* The stamp of time 0 for a source, which is an NSx or a NEV whose first stamp is `first`. It is
 * that of an earlier source that ran at the same time; or else the first sample of the session's
 * NSx files in the folder; or without any, 0. */
uint64_t ptp_zero(const Reader *reader, uint64_t first);

/* The samples of an NSx file on a PTP clock, where every row is a packet with its own time. */
#pragma once

#include "formats/track.h"

/* Gives the track its store and its true rate. `zero` is the time stamp of time 0. */
CHECKED bool ptp_index(const Reader *reader, Track *track, off_t first_packet, uint64_t zero,
                       Error *err);

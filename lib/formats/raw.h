/* Samples that the options describe, for want of a header that does. */
#pragma once

#include "formats/recording.h"

/* As --columns or --channel-count gives it; 0 without either. */
size_t raw_channel_count(const ReadOptions *options);
/* A track with the rate, gain and names of the options. `whole` says that the file has integers. */
Track *raw_add_track(Recording *recording, SampleType type, bool whole, size_t channel_count);

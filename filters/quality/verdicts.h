/* Which channels are bad: by their own samples, or beside the other neural channels of their unit.
 */
#pragma once

#include "quality/channel_statistics.h"

/* Where several apply, the last is reported. */
typedef enum {
    CHANNEL_OK,
    CHANNEL_BRIDGED,
    CHANNEL_NOISY,
    CHANNEL_DEAD,
    CHANNEL_FLAT,
    CHANNEL_CLIPPED,
    CHANNEL_BAD_SAMPLES,
    CHANNEL_NO_SAMPLES,
} ChannelStatus;

typedef struct {
    Findings found;
    ChannelStatus status;
    const char *bridged_to; /* a channel's name, or NULL */
    bool spoils;            /* a mean over the neural channels is better without it */
} Verdict;

const char *channel_status_name(ChannelStatus status);

/* One for each channel, for the caller to free. `tolerance` is the share of flat or clipped samples
 * that passes. */
Verdict *verdicts_of(const ChannelStatistics *statistics, double tolerance);

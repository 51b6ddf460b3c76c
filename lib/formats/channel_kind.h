/* The one rule for which channels are neural, in files and live sources alike. */
#pragma once

#include "stream/signal.h"

/* From the most to the least likely to be neural. Of the first three, those of the best kind that
 * a recording has are its neural channels, so one that is all EMG can still be analysed. */
typedef enum {
    CHANNEL_ELECTRODE,
    CHANNEL_UNCERTAIN, /* of an unknown type, or not a voltage */
    CHANNEL_SENSOR,    /* of the eyes, heart, muscles or movement, or a spare input */
    CHANNEL_AUXILIARY, /* the format says that it is not neural */
    CHANNEL_TRIGGER,   /* it carries a task's codes */
} ChannelKind;

/* By its name, its unit and its flag. `type` is what the source calls its kind, such as EOG, or "".
 */
ChannelKind channel_kind(const Channel *channel, const char *type);
/* Whether a stream or channel of this type carries a task's codes. */
bool type_is_trigger(const char *type);

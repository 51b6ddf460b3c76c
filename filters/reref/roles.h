/* Which channels make the reference, and which have it taken from them. */
#pragma once

#include "base/text.h"
#include "reref/reference.h"
#include "stream/signal.h"

typedef struct {
    Names reference; /* empty for all the neural channels */
    Names excluded;
    Names bad;
    bool fitted; /* so the reference may have any unit, and is not taken from itself */
} ReferenceChoice;

/* Makes the bad channels of `out` auxiliary. */
CHECKED bool set_aside_bad(const ReferenceChoice *choice, Signal *out, Error *err);

/* Writes a role for each channel, and describes the result in `out`, a copy of the input. */
CHECKED bool roles_choose(const ReferenceChoice *choice, Signal *out, ReferenceRole *roles,
                          Error *err);

/* A bad span of a channel in the reference spoils every channel. */
BadSpan roles_spread(const ReferenceRole *roles, BadSpan span);

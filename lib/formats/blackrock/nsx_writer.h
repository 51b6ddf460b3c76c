/* The headers of a Blackrock NSx 2.3 file with one packet. The samples follow them as they are. */
#pragma once

#include "base/buffer.h"
#include "stream/signal.h"

enum { NSX_TICKS_PER_SECOND = 30000 };

/* The signal is int16 in microvolts with no offset, at a rate that divides the tick rate. */
void nsx_add_headers(Buffer *out, const Signal *signal, uint32_t row_count);

/* The extension that Blackrock's software gives this rate, such as "ns5". */
const char *nsx_extension(double rate);

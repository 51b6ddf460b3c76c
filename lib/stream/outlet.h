/* Writes a stream: declares, numbers and ends its named streams, and gathers small frames. */
#pragma once

#include "stream/frame.h"

typedef struct Outlet Outlet;
typedef struct Sender Sender;

/* Takes over the sender. */
Outlet *outlet_new(Sender *sender, const Opening *opening);
Sender *outlet_sender(Outlet *outlet);

/* Writes a frame of a named stream, declaring the stream if that is still to do. A frame that has
 * its `bytes` is passed on as it came. Long blocks and batches go out as several frames. */
CHECKED bool outlet_put(Outlet *outlet, const Frame *frame, Error *err);
/* The input has checksums. A plain copy, which has the input's own opening, then has them too. */
void outlet_note_checks(Outlet *outlet);
/* In a live stream, this goes out before the next frame. */
void outlet_note_rig(Outlet *outlet, RigStatus rig);
/* Ends the streams that were made here, as opposed to passed on. */
CHECKED bool outlet_end_own(Outlet *outlet, Error *err);
CHECKED bool outlet_flush(Outlet *outlet, Error *err);

/* Both free the outlet: after ending every stream and closing, or after an error frame. */
CHECKED bool outlet_close(Outlet *outlet, Error *err);
void outlet_abort(Outlet *outlet, const char *message);

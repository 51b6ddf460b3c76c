/* Reads a stream frame by frame, and checks that the frames are whole and in order. */
#pragma once

#include "stream/outlet.h"

typedef struct Inlet Inlet;
typedef struct Receiver Receiver;

/* Takes over the receiver. */
Inlet *inlet_new(Receiver *receiver);
/* Accepts NULL. */
void inlet_free(Inlet *inlet);
/* Gives the reason why the stage failed, for a socket's sender to hear. Accepts NULL. */
void inlet_fail(Inlet *inlet, const Error *failure);
/* As opposed to a pipe or a socket. */
bool inlet_reads_file(const Inlet *inlet);

/* Before each wait for input, the inlet flushes this outlet, and watches it for hang-up. */
void inlet_serve(Inlet *inlet, Outlet *outlet);
/* For a stage with no outlet: while it waits for input, the inlet tends this sender. */
void inlet_tend(Inlet *inlet, Sender *sender);
/* Before each wait for input, the inlet calls this. */
void inlet_on_idle(Inlet *inlet, bool (*idle)(void *context, Error *err), void *context);

/* The first frame is OPEN and the last is CLOSE. An error frame, or input that stops early, is a
 * failure. The rows of a ROWS frame are not decoded yet: its table is empty. */
CHECKED bool inlet_next(Inlet *inlet, Frame *frame, Error *err);
/* Adds the rows of the current ROWS frame to `table`, whose first columns are the stream's. If the
 * stream has axes and `table` has none, they are the rows of the long table. */
CHECKED bool inlet_rows(Inlet *inlet, Table *table, Error *err);

/* What the latest arrival frame said. */
RigStatus inlet_rig(const Inlet *inlet);
/* Whether a stream with checksums has failed for a reason other than being cut short. Only the
 * bytes that a checksum has confirmed can then be trusted. */
bool inlet_is_damaged(const Inlet *inlet);
uint64_t inlet_verified_size(const Inlet *inlet);

/* The streams declared so far, as "signal, trials", for messages. */
const char *inlet_stream_names(const Inlet *inlet);

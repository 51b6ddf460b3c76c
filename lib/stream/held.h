/* Finds held values in the neural channels, and adds them to the bad spans of their blocks.
 *
 * A span starts at the first repeat of the value. Repeats at the end of a block may yet turn out to
 * be held, so those rows wait for the next block. A signal that keeps changing is never delayed. */
#pragma once

#include "stream/signal.h"

typedef struct HeldDetector HeldDetector;

/* The rows that have been decided, in order. Either block may be empty. They last until the next
 * call, and as long as the block that was given. */
typedef struct {
    Block blocks[2];
} DecidedRows;

/* The signal must outlive the detector. `also`, which may be NULL, picks auxiliary channels to
 * watch. */
HeldDetector *held_detector_new(const Signal *signal, bool (*also)(size_t channel));
/* Accepts NULL. */
void held_detector_free(HeldDetector *detector);

DecidedRows held_detector_run(HeldDetector *detector, const Block *block);
/* Returns the rows that still wait, and makes ready for another stretch. */
DecidedRows held_detector_finish(HeldDetector *detector);

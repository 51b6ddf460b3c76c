/* The check frames of a saved stream. Each has the CRC-32 of the bytes since the one before, and
 * the first follows the opening frame. */
#pragma once

#include "base/buffer.h"
#include "stream/frame.h"

/* Starts as {0}. */
typedef struct {
    enum { CHECKS_UNKNOWN, CHECKS_ABSENT, CHECKS_PRESENT } checks;
    Checksum sum;      /* of the bytes since the latest check */
    uint64_t verified; /* the position after that check */
} ChecksumVerifier;

void checksum_add(Checksum *sum, const void *bytes, size_t size);
/* Adds a check frame to `out`, and starts the sum again. */
void checksum_write(Checksum *sum, Buffer *out);

/* Takes every frame that is read, in order. */
CHECKED bool checksum_verify(ChecksumVerifier *verifier, const Frame *frame, Error *err);

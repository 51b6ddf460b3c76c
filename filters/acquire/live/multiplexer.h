/* Several sources read at once, so that none that is live waits for another. */
#pragma once

#include "acquire/operand.h"
#include "formats/reader.h"

/* A live signal that is silent for `silence` seconds gets a gap. When a live source fails, the
 * others are read to their end before the failure is passed up. */
CHECKED Reader *multiplexer_open(const Operand *operands, size_t count, const ReadOptions *options,
                                 double silence, Error *err);

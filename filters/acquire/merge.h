/* Every source of a command line, read as one. */
#pragma once

#include "acquire/operand.h"
#include "formats/reader.h"

/* Operands of one name are a rig, whose streams are called
 * NAME.signal and so on. The rigs' samples are merged in order of time. */
CHECKED Reader *merge_open(const Operand *operands, size_t count, const ReadOptions *options,
                           Error *err);

/* Every source of a command line, read as one. */
#pragma once

#include "formats/reader.h"

/* An operand is ADDRESS or NAME=ADDRESS. Those of one name are a rig, whose streams are called
 * NAME.signal and so on. The rigs' samples are merged in order of time. */
CHECKED Reader *merge_open(const Names *operands, const ReadOptions *options, Error *err);

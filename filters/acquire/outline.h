/* What sources hold, in words. */
#pragma once

#include "formats/reader.h"

/* Writes to `path`, or to standard output if that is NULL. */
CHECKED bool outline_print(const Names *addresses, const ReadOptions *options, const char *path,
                           Error *err);

/* Reads a MATLAB file's variables, through matio. */
#pragma once

#include "formats/matlab/variable.h"
#include "formats/reader.h"

/* Reads the variables or fields that the options name, or else all, from among the first `most` of
 * the file. */
CHECKED bool matlab_read(Variables *arrays, const Reader *reader, size_t most, Error *err);

/* Takes a MATLAB file's cell arrays and structures apart, down to matrices of numbers and texts. */
#pragma once

#include "formats/matlab/variable.h"
#include "formats/reader.h"

/* Reads the variables or fields that the options name, or else all. */
CHECKED bool matlab_read(Variables *variables, const Reader *reader, Error *err);

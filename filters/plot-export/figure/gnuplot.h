/* gnuplot, as a child process. */
#pragma once

#include "base/buffer.h"

/* A string constant that gnuplot shows as it is, and never expands or runs. Interned. */
const char *gnuplot_quote(const char *text);

/* Adds what the script writes on its standard output to `image`. */
CHECKED bool gnuplot_run(const Buffer *script, Buffer *image, Error *err);

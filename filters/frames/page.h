/* Lines of text about a stream, for a person to read. */
#pragma once

#include "base/buffer.h"
#include "base/output.h"

typedef struct {
    Output output;
    Buffer lines;
} Page;

/* Writes to standard error when `aside`, and otherwise to standard output. */
Page page_new(bool aside);
/* Adds a line. A stream's own text can neither break it nor steer the terminal. */
void page_line(Page *page, const char *format, ...) PRINTF_LIKE(2);
CHECKED bool page_flush(Page *page, Error *err);
void page_free(Page *page);

/* A spreadsheet keeps dates and times as numbers of days, which only a cell's format shows to be
 * such (ECMA-376 part 1, 18.8.30 and 18.17.4). */
#pragma once

#include "base/buffer.h"

typedef enum { SHOWS_NUMBER, SHOWS_DATE, SHOWS_TIME } NumberStyle;

NumberStyle style_of_builtin(long format_id);
/* Of a format such as "yyyy\-mm\-dd" or "[h]:mm:ss". */
NumberStyle style_of_code(const char *code);

/* Adds "2024-01-02", "2024-01-02 13:04:05.250" or "13:04:05". False for a number that is none. */
bool serial_date_write(Buffer *text, double days, NumberStyle style, bool from_1904);

/* One form for texts that look the same. */
#pragma once

#include "base/error.h"

/* Joins separate accents to their letters (NFC), and trims no-break spaces. `tidy` is interned. */
CHECKED bool unicode_tidy(const char *text, const char **tidy, Error *err);

/* One form for texts that look the same. */
#pragma once

/* Joins separate accents to their letters (NFC), and trims no-break spaces. Interned. */
const char *unicode_tidy(const char *text);

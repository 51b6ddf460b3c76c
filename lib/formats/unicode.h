/* UTF-8 text: its letters, and one form for texts that look the same. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_ascii(const void *bytes, size_t size);
/* In UTF-8 text. */
size_t letter_count(const char *text);

/* Joins separate accents to their letters (NFC), and trims no-break spaces. Interned. */
const char *unicode_tidy(const char *text);

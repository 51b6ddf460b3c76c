/* The quick way to read the plain numbers that fill most tables. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Reads a whole number of up to 15 digits, or one with a decimal `mark` and up to 19, to the same
 * double as strtod would. False for anything else, which may still be a number. */
bool decimal_read(const char *text, size_t size, char mark, double *value);

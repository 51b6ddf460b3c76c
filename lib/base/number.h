/* Numbers as text, the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NUMBER_TEXT_SIZE = 32 };

/* True when all `size` bytes spell a finite decimal number, such as -1.5e3. */
bool number_parse(const char *text, size_t size, double *value);

/* Writes a short text that reads back as exactly `value`, with a NUL, and returns its length. */
size_t number_format(double value, char text[NUMBER_TEXT_SIZE]);

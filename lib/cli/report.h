/* Lines on standard error. Each starts with the program's name and stays one line. */
#pragma once

#include "base/error.h"

#include <stddef.h>

void report_as(const char *program);
void report_line(const char *format, ...) PRINTF_LIKE(1);
#define WARN(...) report_line("warning: " __VA_ARGS__)

/* Shows a percentage once work has taken a second, and only on a terminal. */
void report_progress(size_t done, size_t total);
void report_progress_end(void);

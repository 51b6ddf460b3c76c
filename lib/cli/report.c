#include "cli/report.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char *name = "peck";

static struct {
    time_t started;
    int percent;
    bool shown;
} progress;

void report_as(const char *program) {
    name = program;
}

void report_line(const char *format, ...) {
    char text[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_disarm(text);
    report_progress_end();
    fprintf(stderr, "%s: %s\n", name, text);
}

void report_progress(size_t done, size_t total) {
    time_t now = time(NULL);
    if (!progress.started) {
        progress.started = now;
    }
    int percent = total > 0 ? (int)(100.0 * (double)done / (double)total) : 0;
    if (now - progress.started > 1 && percent != progress.percent && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[K%s: %d%%\r", name, percent);
        progress.shown = true;
    }
    progress.percent = percent;
}

void report_progress_end(void) {
    if (progress.shown) {
        fputs("\r\033[K", stderr);
        progress.shown = false;
    }
}

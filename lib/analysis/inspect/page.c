#include "analysis/inspect/page.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

Page page_new(bool aside) {
    return (Page){.output = {.name = aside ? "standard error" : "standard output",
                             .fd = aside ? STDERR_FILENO : STDOUT_FILENO}};
}

void page_line(Page *page, const char *format, ...) {
    char *line;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&line, format, arguments);
    va_end(arguments);
    if (size < 0) {
        memory_exhausted();
    }
    for (int i = 0; i < size; i++) {
        line[i] = iscntrl((unsigned char)line[i]) ? '?' : line[i];
    }
    buffer_printf(&page->lines, "%s\n", line);
    free(line);
}

bool page_flush(Page *page, Error *err) {
    size_t size = page->lines.size;
    page->lines.size = 0;
    return size == 0 || output_write(&page->output, page->lines.bytes, size, err);
}

void page_free(Page *page) {
    buffer_free(&page->lines);
}

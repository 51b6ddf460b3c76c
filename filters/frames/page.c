#include "frames/page.h"

#include "base/text.h"

#include <stdarg.h>
#include <unistd.h>

Page page_new(bool aside) {
    return (Page){.output = {.name = aside ? "standard error" : "standard output",
                             .fd = aside ? STDERR_FILENO : STDOUT_FILENO}};
}

void page_line(Page *page, const char *format, ...) {
    const size_t start = page->lines.size;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&page->lines, format, arguments);
    va_end(arguments);
    *buffer_room(&page->lines, 1) = '\0';
    text_disarm(page->lines.bytes + start);
    buffer_add_text(&page->lines, "\n");
}

bool page_flush(Page *page, Error *err) {
    size_t size = page->lines.size;
    page->lines.size = 0;
    return size == 0 || output_write(&page->output, page->lines.bytes, size, err);
}

void page_free(Page *page) {
    buffer_free(&page->lines);
}

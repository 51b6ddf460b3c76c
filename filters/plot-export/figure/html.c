#include "plot-export/figure/html.h"

#include "base/memory.h"
#include "base/output.h"
#include "formats/provenance_text.h"
#include "plot-export/figure/label_text.h"
#include "plot-export/figure/shown_table.h"
#include "table/cells.h"

#include <fcntl.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, MAX_PART_BYTES = 256 << 20 };

#define BODY_START "<main class=\"peck\">\n"
#define BODY_END "</main>\n"
#define CREDIT_START "<figcaption xmlns=\"http://www.w3.org/1999/xhtml\">"
#define CREDIT_END "</figcaption>"

static const char style[] =
    "body { max-width: 58rem; margin: 2.5rem auto; padding: 0 1.25rem; color: #1a1a1a;\n"
    "  background: white; font: 16px/1.5 system-ui, sans-serif; counter-reset: figure table }\n"
    "h1 { font-size: 1.9rem; line-height: 1.2; margin: 0 0 .75rem }\n"
    "section section h1 { font-size: 1.35rem; margin-top: 3rem; padding-top: 1rem;\n"
    "  border-top: 1px solid #ddd }\n"
    "figure { margin: 2.25rem 0; break-inside: avoid }\n"
    "img { display: block; max-width: 100%; zoom: 1.3 }\n"
    "figcaption { font-size: .9rem; margin: .5rem 0 }\n"
    "figcaption::before { font-weight: bold; counter-increment: figure;\n"
    "  content: 'Figure ' counter(figure) '. ' }\n"
    ".table figcaption::before { counter-increment: table;\n"
    "  content: 'Table ' counter(table) '. ' }\n"
    "summary { color: #595959; cursor: pointer; font-size: .8rem }\n"
    "pre { background: #f5f5f5; padding: .75rem; margin: .25rem 0; font-size: .78rem;\n"
    "  white-space: pre-wrap; overflow-wrap: anywhere }\n"
    "pre, .table div { max-height: 36rem; overflow: auto }\n"
    "table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums;\n"
    "  border-block: 1.5px solid }\n"
    "th, td { padding: .2rem .65rem; text-align: right; white-space: nowrap }\n"
    "th { position: sticky; top: 0; background: white; box-shadow: inset 0 -1px }\n"
    "tbody tr:nth-child(even) { background: #f7f7f7 }\n"
    ".text { text-align: left }\n"
    "@media print { pre, .table div { max-height: none } img { zoom: 1 } }\n";

static void add_escaped(Buffer *out, const char *text) {
    for (text = label_clean(text ? text : ""); *text; text++) {
        if (strchr("<>&\"'", *text)) {
            buffer_printf(out, "&#%d;", *text);
        } else {
            buffer_add(out, text, 1);
        }
    }
}

static void add_element(Buffer *out, const char *tag, const char *text) {
    if (text) {
        buffer_printf(out, "<%s>", tag);
        add_escaped(out, text);
        buffer_printf(out, "</%s>\n", tag);
    }
}

static void add_history(Buffer *out, const Opening *history) {
    OWNED_BY(names_free) Names lines = {0};
    history_lines(history, &lines);
    buffer_add_text(out, "<details><summary>Commands</summary><pre>");
    for (size_t i = 0; i < lines.count; i++) {
        add_escaped(out, lines.items[i]);
        buffer_add_text(out, "\n");
    }
    buffer_add_text(out, "</pre></details>");
}

/* This is XML as well as HTML, so that it can travel inside an SVG image. */
static void add_credit(Buffer *out, Credit credit) {
    buffer_add_text(out, CREDIT_START);
    const char *title = credit.title;
    bool needs_stop = title && credit.caption && *title && !strchr(".?!", title[strlen(title) - 1]);
    add_element(out, "b", needs_stop ? intern_format("%s.", title) : title);
    add_escaped(out, credit.caption);
    if (credit.history) {
        add_history(out, credit.history);
    }
    buffer_add_text(out, CREDIT_END);
}

void html_credit_svg(Buffer *svg, Credit credit) {
    const char *end = strstr(buffer_text(svg), "</svg>");
    svg->size = end ? (size_t)(end - svg->bytes) : svg->size;
    buffer_add_text(svg, "<metadata>");
    add_credit(svg, credit);
    buffer_add_text(svg, "</metadata>\n</svg>\n");
}

/* From the first `start` to the end of the last `end`; of no size where either is absent. */
static const char *find_span(const char *text, const char *start, const char *end, size_t *size) {
    const char *from = strstr(text, start);
    *size = 0;
    for (const char *at = from; at && (at = strstr(at, end)); at++) {
        *size = (size_t)(at - from) + strlen(end);
    }
    return from;
}

/* As an image, an SVG can run no script, and its ids cannot clash with another's. */
void html_add_figure(Buffer *body, const char *svg) {
    size_t size;
    const char *credit = find_span(svg, CREDIT_START, CREDIT_END, &size);
    buffer_add_text(body, "<figure>\n<img alt=\"Figure\" src=\"data:image/svg+xml,");
    for (const char *at = svg; *at; at++) {
        if (strchr("\t\n\r", *at)) {
            buffer_add_text(body, " ");
        } else if (strchr("%#\"<>&", *at)) {
            buffer_printf(body, "%%%02X", (unsigned)*at);
        } else {
            buffer_add(body, at, 1);
        }
    }
    buffer_add_text(body, "\">\n");
    buffer_add(body, credit, size);
    buffer_add_text(body, "\n</figure>\n");
}

void html_add_table(Buffer *body, const Table *table, Credit credit) {
    OWNED int *decimals = NEW(int, table->column_count);
    OWNED const char **classes = NEW(const char *, table->column_count);
    buffer_add_text(body, "<figure class=\"table\">\n");
    add_credit(body, credit);
    buffer_add_text(body, "\n<div><table>\n<thead><tr>");
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        classes[c] = cells_have_label(column->cells, table->row_count) ? " class=\"text\"" : "";
        decimals[c] = shown_decimals(column, table->row_count);
        buffer_printf(body, "<th%s>", classes[c]);
        add_escaped(body, label_with_unit(column->name, column->unit));
        buffer_add_text(body, "</th>");
    }
    buffer_add_text(body, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table->row_count; row++) {
        buffer_add_text(body, "<tr>");
        for (size_t c = 0; c < table->column_count; c++) {
            buffer_printf(body, "<td%s>", classes[c]);
            add_escaped(body, shown_cell(table->columns[c].cells[row], decimals[c]));
            buffer_add_text(body, "</td>");
        }
        buffer_add_text(body, "</tr>\n");
    }
    buffer_add_text(body, "</tbody>\n</table></div>\n</figure>\n");
}

static bool read_part(const char *path, Buffer *contents, Error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return FAIL_SYSTEM(err, "%s", path);
    }
    output_protect(fd);
    ssize_t got = 1;
    while (got > 0 && contents->size <= MAX_PART_BYTES) {
        got = read(fd, buffer_room(contents, READ_SIZE), READ_SIZE);
        contents->size += got > 0 ? (size_t)got : 0;
    }
    bool ok = got < 0 ? FAIL_SYSTEM(err, "%s", path)
                      : got == 0 || FAIL(err, "%s is over the limit of %d MiB for part of a report",
                                         path, MAX_PART_BYTES >> 20);
    close(fd);
    return ok;
}

bool html_add_file(Buffer *body, const char *path, Error *err) {
    OWNED_BY(buffer_free) Buffer contents = {0};
    if (!read_part(path, &contents, err)) {
        return false;
    }
    const char *text = buffer_text(&contents);
    size_t size;
    const char *inner = find_span(text, BODY_START, BODY_END, &size);
    if (size > 0) {
        buffer_add(body, inner + strlen(BODY_START), size - strlen(BODY_START BODY_END));
    } else if (strstr(text, "</svg>") && !strcasestr(text, "<html")) {
        html_add_figure(body, text);
    } else {
        return FAIL(err,
                    "%s is not part of a report: an SVG figure, or HTML from plot-export; "
                    "read a stream with -i",
                    path);
    }
    return true;
}

void html_page(Buffer *page, const Buffer *body, Credit credit, bool heading) {
    buffer_add_text(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n"
                          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                          "'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    add_element(page, "title", credit.title ? credit.title : "Report");
    buffer_printf(page, "<style>\n%s</style>\n</head>\n<body>\n" BODY_START, style);
    if (heading) {
        buffer_add_text(page, "<section>\n");
        add_element(page, "h1", credit.title);
        add_element(page, "p", credit.caption);
    }
    buffer_add(page, body->bytes, body->size);
    buffer_printf(page, "%s" BODY_END "</body>\n</html>\n", heading ? "</section>\n" : "");
}

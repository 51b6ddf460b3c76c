/* Reports: pages of HTML that need no other file. A page, or an SVG figure, can be a part of a
 * larger page, and brings its caption and the commands that made it. */
#pragma once

#include "base/buffer.h"
#include "stream/frame.h"

/* Any of these may be NULL. */
typedef struct {
    const char *title;
    const char *caption;
    const Opening *history;
} Credit;

/* Puts the credit inside an SVG image, where it is not drawn. */
void html_credit_svg(Buffer *svg, Credit credit);

/* Each adds to the body of a page. */
void html_add_figure(Buffer *body, const char *svg);
void html_add_table(Buffer *body, const Table *table, Credit credit);
/* `path` names an SVG image, or a page made here. */
CHECKED bool html_add_file(Buffer *body, const char *path, Error *err);

/* `title` names the page. With `heading`, it and the caption also stand above the body. */
void html_page(Buffer *page, const Buffer *body, Credit credit, bool heading);

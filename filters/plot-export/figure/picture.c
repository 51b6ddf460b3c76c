#include "plot-export/figure/picture.h"

#include "base/memory.h"
#include "plot-export/figure/arrange.h"
#include "plot-export/figure/gnuplot.h"
#include "plot-export/figure/html.h"
#include "plot-export/figure/kind.h"
#include "plot-export/figure/script.h"

#include <sys/ioctl.h>

enum { USUAL_COLUMNS = 80, USUAL_ROWS = 24 };

static Medium medium_for(PictureFormat format, int fd) {
    if (format != PICTURE_TEXT) {
        return (Medium){.kind = format == PICTURE_PNG   ? MEDIUM_PNG
                                : format == PICTURE_PDF ? MEDIUM_PDF
                                                        : MEDIUM_SVG};
    }
    struct winsize window;
    if (ioctl(fd, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) {
        return (Medium){MEDIUM_TEXT, USUAL_COLUMNS, USUAL_ROWS, false};
    }
    /* The last column would wrap, and the last rows are for the prompt. */
    return (Medium){MEDIUM_TEXT, window.ws_col - 1, window.ws_row - 2, !getenv("NO_COLOR")};
}

/* gnuplot starts with a form feed, whatever it is told, and leaves its last line open. */
static void end_text(Buffer *picture) {
    char *feed = memchr(picture->bytes, '\f', picture->size);
    if (feed) {
        picture->size--;
        memmove(feed, feed + 1, (size_t)(picture->bytes + picture->size - feed));
    }
    buffer_add_text(picture, "\n");
}

bool picture_draw(const Table *table, const FigureSettings *settings, const Opening *history,
                  PictureFormat format, int fd, Buffer *picture, Error *err) {
    OWNED_BY(figure_free) Figure figure = {0};
    OWNED_BY(buffer_free) Buffer script = {0};
    OWNED_BY(table_free) Table prepared = {0};
    FigureSettings altered = *settings;
    if (settings->kind->prepare) {
        table_add_columns_of(&prepared, table);
        table_append(&prepared, table, 0, table->row_count);
        table = &prepared;
        if (!settings->kind->prepare(&prepared, &altered, err)) {
            return false;
        }
    }
    if (!figure_build(&figure, table, &altered, err) || !figure_arrange(&figure, err)) {
        return false;
    }
    script_write(&figure, medium_for(format, fd), format == PICTURE_SCRIPT ? picture : &script);
    if (format != PICTURE_SCRIPT && !gnuplot_run(&script, picture, err)) {
        return false;
    }
    /* Where cairo gives up, as it can for want of a font, gnuplot still exits as if all were well.
     */
    if (format == PICTURE_PDF && !memmem(picture->bytes, picture->size, "%%EOF", 5)) {
        return FAIL(err, "gnuplot left the PDF unfinished; check that a font has all its letters");
    }
    if (format == PICTURE_TEXT) {
        end_text(picture);
    }
    if (format == PICTURE_SVG || format == PICTURE_HTML) {
        html_credit_svg(picture,
                        (Credit){.caption = settings->caption ? settings->caption : settings->title,
                                 .history = history});
    }
    if (format == PICTURE_HTML) {
        OWNED_BY(buffer_free) Buffer body = {0};
        html_add_figure(&body, buffer_text(picture));
        picture->size = 0;
        html_page(picture, &body, (Credit){.title = settings->title}, false);
    }
    return true;
}

#include "plot-export/drawing.h"

#include "base/memory.h"
#include "plot-export/figure/html.h"
#include "plot-export/figure/roles.h"
#include "plot-export/figure/shown_table.h"
#include "plot-export/kinds/kinds.h"
#include "table/cells.h"

#include <unistd.h>

enum { MAX_PAGE_CELLS = 1000000, MAX_DRAWN_CELLS = 5000000 };
#define CLEAR_SCREEN "\033[H\033[J"

bool drawing_start(Drawing *drawing, const FigureSettings *settings, const Table *columns,
                   const Signal *signal, Error *err) {
    *drawing = (Drawing){.envelope = {.signal = signal, .span = settings->last},
                         .sources = NEW(size_t, columns->column_count),
                         .has_axes = columns->axis_count > 0};
    const char *usual = signal ? "trace" : "line";
    const FigureKind *kind =
        figure_kind_named(settings->kind_name ? settings->kind_name : usual, err);
    FigureSettings given = *settings;
    OWNED_BY(names_free) Names channels = {0};
    for (size_t c = 0; signal && c < signal->channel_count; c++) {
        names_add(&channels, signal->channels[c].name);
    }
    given.y = given.y.count > 0 ? given.y : channels;
    if (kind && signal && (!kind->takes_signal || settings->x.count > 0)) {
        return FAIL_USAGE(
            err, "a signal is drawn against time, with --plot trace or line; for its spectrum, "
                 "pass it through bandpower");
    }
    if (!kind || !figure_settings_complete(&drawing->settings, &given, kind, columns, err)) {
        return false;
    }
    for (size_t c = 0; c < columns->column_count; c++) {
        Column plain = column_plain(&columns->columns[c]);
        if (!drawing->has_axes || !figure_settings_ask_for_figure(settings) ||
            figure_settings_use(&drawing->settings, columns, c)) {
            drawing->sources[table_add_column_like(&drawing->rows, &plain)] = c;
        }
    }
    return true;
}

static bool is_figure(const Drawing *drawing, const Target *target) {
    PictureFormat format = target->format->picture;
    return drawing->envelope.signal || (format != PICTURE_HTML && format != PICTURE_TEXT) ||
           figure_settings_ask_for_figure(&drawing->settings);
}

bool drawing_check(const Drawing *drawing, const Table *columns, const Target *target, Error *err) {
    OWNED_BY(roles_free) Roles roles = {0};
    return !is_figure(drawing, target) || roles_assign(&roles, columns, &drawing->settings, err);
}

static void keep_last(Table *held, const FigureSettings *settings) {
    size_t column;
    size_t old = 0;
    if (table_has(held, figure_settings_first_x(settings), &column)) {
        const Cell *x = held->columns[column].cells;
        size_t end = held->row_count;
        while (end > 0 && isnan(x[end - 1])) {
            end--;
        }
        /* Rows go back to the first that is too early, or from before x started again. */
        for (old = end; old > 0 && !(x[old - 1] <= x[end - 1] - settings->last) &&
                        !(x[old - 1] > x[end - 1]);) {
            old--;
        }
    } else if ((double)held->row_count > settings->last) {
        old = held->row_count - (size_t)ceil(settings->last);
    }
    table_drop_rows(held, old);
}

bool drawing_add_rows(Drawing *drawing, const Table *rows, Error *err) {
    Table *held = &drawing->rows;
    OWNED Column *columns = NEW(Column, held->column_count);
    for (size_t c = 0; c < held->column_count; c++) {
        columns[c] = rows->columns[drawing->sources[c]];
    }
    table_append(held, &(Table){.column_count = held->column_count, .columns = columns}, 0,
                 rows->row_count);
    if (!isnan(drawing->settings.last)) {
        keep_last(held, &drawing->settings);
    }
    return !drawing->has_axes || held->row_count <= MAX_DRAWN_CELLS ||
           FAIL(err,
                "the blocks have over the limit of %d cells for a figure; summarize them, or take "
                "a part with --where",
                MAX_DRAWN_CELLS);
}

/* Leaving out what --x-range hides gives the rest all the envelope's detail. */
bool drawing_add_block(Drawing *drawing, const Block *block, Error *err) {
    const Signal *signal = drawing->envelope.signal;
    double time = block_time(block, signal, 0);
    double count = (double)block->count;
    Interval shown = drawing->settings.x_range;
    double from = fmin(fmax(floor((shown.from - time) * signal->rate), 0), count);
    double to = fmax(fmin(ceil((shown.to - time) * signal->rate) + 1, count), from);
    Block part = *block;
    part.start += (int64_t)from;
    part.count = (size_t)(to - from);
    part.samples = (const char *)block->samples + (size_t)from * signal_row_size(signal);

    return part.count == 0 || envelope_add(&drawing->envelope, &part, err);
}

static bool draw_signal(const Drawing *drawing, const Opening *history, const Target *target,
                        Buffer *picture, Error *err) {

    FigureSettings settings = drawing->settings;

    OWNED_BY(table_free) Table outline = {0};
    OWNED_BY(names_free) Names clock = {0};
    envelope_tabulate(&drawing->envelope, &outline);
    if (outline.row_count > 0 &&
        cells_repeats(outline.columns[1].cells, outline.row_count) < outline.row_count) {
        names_add(&clock, intern(CLOCK_COLUMN));
        settings.panel = clock;
        settings.free_axes = true;
    }
    return picture_draw(&outline, &settings, history, target->format->picture, target->output.fd,
                        picture, err);
}

bool drawing_write(const Drawing *drawing, const Opening *history, Target *target, Error *err) {
    const Table *rows = &drawing->rows;
    const FigureSettings *settings = &drawing->settings;
    PictureFormat format = target->format->picture;
    OWNED_BY(buffer_free) Buffer bytes = {0};
    bool ok = true;
    if (target->redrawn && isatty(target->output.fd)) {
        buffer_add_text(&bytes, CLEAR_SCREEN);
    }
    if (drawing->envelope.signal) {
        ok = draw_signal(drawing, history, target, &bytes, err);
    } else if (is_figure(drawing, target)) {
        ok = picture_draw(rows, settings, history, format, target->output.fd, &bytes, err);
    } else if (rows->row_count * rows->column_count > MAX_PAGE_CELLS) {
        ok = FAIL(err, "the table is over the limit of %d cells for a page; write CSV",
                  MAX_PAGE_CELLS);
    } else if (format == PICTURE_TEXT) {
        shown_table_text(&bytes, rows);
    } else {
        OWNED_BY(buffer_free) Buffer body = {0};
        Credit credit = {settings->title, settings->caption, history};
        html_add_table(&body, rows, credit);
        html_page(&bytes, &body, credit, false);
    }
    return ok && output_write(&target->output, bytes.bytes, bytes.size, err);
}

void drawing_free(Drawing *drawing) {
    figure_settings_free(&drawing->settings);
    free(drawing->sources);
    envelope_free(&drawing->envelope);
    table_free(&drawing->rows);
}

bool report_join(const Names *parts, const FigureSettings *settings, Target *target, Error *err) {
    if (target->format->kind != TARGET_PICTURE || target->format->picture != PICTURE_HTML) {
        return FAIL_USAGE(err,
                          "'%s' is taken as part of a report, which needs -o FILE.html; "
                          "read a stream with -i",
                          parts->items[0]);
    }
    OWNED_BY(buffer_free) Buffer body = {0};
    OWNED_BY(buffer_free) Buffer page = {0};
    for (size_t i = 0; i < parts->count; i++) {
        if (!html_add_file(&body, parts->items[i], err)) {
            return false;
        }
    }
    html_page(&page, &body, (Credit){settings->title, settings->caption, NULL}, true);
    return target_open(target, false, err) &&
           output_write(&target->output, page.bytes, page.size, err) &&
           output_commit(&target->output, err);
}

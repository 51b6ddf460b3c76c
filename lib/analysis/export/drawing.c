#include "analysis/export/drawing.h"

#include "base/memory.h"
#include "plot/html.h"

void drawing_start(Drawing *drawing, const FigureSettings *settings, const Signal *signal) {
    *drawing = (Drawing){.settings = *settings, .envelope.signal = signal};
    for (size_t c = 0; signal && c < signal->channel_count; c++) {
        names_add(&drawing->channels, signal->channels[c].name);
    }
    if (signal && !settings->kind_given) {
        drawing->settings.kind = PLOT_TRACE;
    }
    if (signal && settings->y.count == 0) {
        drawing->settings.y = drawing->channels;
    }
}

/* Leaving out what --x-range hides gives the rest all the envelope's detail. */
bool drawing_add(Drawing *drawing, const Block *block, Error *err) {
    const Signal *signal = drawing->envelope.signal;
    Interval shown = drawing->settings.x_range;
    double time = block_time(block, signal, 0);
    double count = (double)block->count;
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
    const Envelope *envelope = &drawing->envelope;
    FigureSettings settings = drawing->settings;
    if (settings.kind != PLOT_TRACE && settings.kind != PLOT_LINE) {
        return FAIL_USAGE(err, "a signal is drawn with --plot trace or line; for its spectrum, "
                               "pass it through bandpower");
    }
    OWNED_BY(table_free) Table outline = {0};
    OWNED_BY(names_free) Names clock = {0};
    envelope_tabulate(envelope, &outline);
    if (envelope->count > 0 &&
        envelope->bins[0].clock != envelope->bins[envelope->count - 1].clock) {
        names_add(&clock, intern(CLOCK_COLUMN));
        settings.panel = clock;
        settings.free_axes = true;
    }
    return picture_draw(&outline, &settings, history, target->format->picture, target->output.fd,
                        picture, err);
}

bool drawing_write(const Drawing *drawing, const Table *rows, const Opening *history,
                   Target *target, Error *err) {
    const FigureSettings *settings = &drawing->settings;
    PictureFormat format = target->format->picture;
    OWNED_BY(buffer_free) Buffer bytes = {0};
    bool ok = true;
    if (drawing->envelope.signal) {
        ok = draw_signal(drawing, history, target, &bytes, err);
    } else if (format != PICTURE_HTML || settings_ask_for_figure(settings)) {
        ok = picture_draw(rows, settings, history, format, target->output.fd, &bytes, err);
    } else {
        OWNED_BY(buffer_free) Buffer body = {0};
        Credit credit = {settings->title, settings->caption, history};
        html_add_table(&body, rows, credit);
        html_page(&bytes, &body, credit, false);
    }
    return ok && output_write(&target->output, bytes.bytes, bytes.size, err);
}

void drawing_free(Drawing *drawing) {
    names_free(&drawing->channels);
    envelope_free(&drawing->envelope);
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

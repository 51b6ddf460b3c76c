#include "frames/describe.h"

#include "base/memory.h"
#include "table/axes.h"

#include <inttypes.h>

enum { CHANNELS_SHOWN = 32, SPANS_SHOWN = 4 };

/* The arguments for "%ju %s%s". */
#define COUNTED(count, noun) (uintmax_t)(count), noun, (count) == 1 ? "" : "s"

static void add_signal(Buffer *text, const Signal *signal) {
    buffer_printf(text, "%ju %s%s of %s at %.10g Hz", COUNTED(signal->channel_count, "channel"),
                  sample_type_name(signal->type), signal->rate);
}

static void add_name(Buffer *text, size_t index, const char *name, const char *unit) {
    buffer_printf(text, "%s%s", index > 0 ? ", " : "", name);
    if (*unit) {
        buffer_printf(text, " (%s)", unit);
    }
}

static void add_columns(Buffer *text, const Table *table) {
    for (size_t c = 0; c < table->column_count; c++) {
        add_name(text, c, table->columns[c].name, table->columns[c].unit);
    }
}

static void add_bad_spans(Buffer *text, const Signal *signal, BadSpans bad) {
    for (size_t i = 0; i < bad.count && i < SPANS_SHOWN; i++) {
        const BadSpan *span = &bad.items[i];
        buffer_printf(text, "; %" PRId64 " %s", span->end - span->first,
                      bad_reason_name(span->reason));
        if (span->channel != EVERY_CHANNEL) {
            buffer_printf(text, " on %s", signal->channels[span->channel].name);
        }
    }
    buffer_add_text(text, bad.count > SPANS_SHOWN ? "; ..." : "");
}

static void add_details(Buffer *text, const Frame *frame) {
    switch (frame->kind) {
    case FRAME_OPEN:
        buffer_printf(text, "%ju %s%s, main output %s%s",
                      COUNTED(frame->opening->stage_count, "stage"), frame->opening->main,
                      frame->opening->live ? ", live" : "");
        break;
    case FRAME_SIGNAL:
        add_signal(text, frame->signal);
        break;
    case FRAME_TABLE:
        add_columns(text, frame->table);
        break;
    case FRAME_SAMPLES:
        buffer_printf(text, "%ju %s%s from %.6f s on clock %" PRId64,
                      COUNTED(frame->block.count, "sample"),
                      block_time(&frame->block, frame->signal, 0), frame->block.clock);
        add_bad_spans(text, frame->signal, frame->block.bad);
        break;
    case FRAME_ROWS:
        buffer_printf(text, "%ju %s%s", COUNTED(table_long_rows(frame->table), "row"));
        if (frame->table->axis_count > 0) {
            buffer_printf(text, " in %ju %s%s", COUNTED(frame->table->row_count, "block"));
        }
        break;
    case FRAME_MARK:
        buffer_printf(text, "%.6f s on clock %" PRId64, frame->mark.time, frame->mark.clock);
        break;
    default:
        buffer_add_text(text, frame->text ? frame->text : "");
    }
}

void describe_frame(Page *page, const Frame *frame) {
    OWNED_BY(buffer_free) Buffer details = {0};
    add_details(&details, frame);
    const char *space = details.size > 0 ? "  " : "";
    page_line(page, "%10" PRIu64 "  %-7s  %s%s%s", frame->position, frame_kind_name(frame->kind),
              frame->stream ? frame->stream : "-", space, buffer_text(&details));
}

static void describe_channels(Page *page, const Signal *signal, bool auxiliary) {
    OWNED_BY(buffer_free) Buffer text = {0};
    size_t count = 0;
    for (size_t c = 0; c < signal->channel_count; c++) {
        const Channel *channel = &signal->channels[c];
        if (channel->auxiliary == auxiliary && count++ < CHANNELS_SHOWN) {
            /* Voltages are always in microvolts, which need not be said of each. */
            add_name(&text, count - 1, channel->name,
                     strcmp(channel->unit, "uV") == 0 ? "" : channel->unit);
        }
    }
    if (count > CHANNELS_SHOWN) {
        buffer_printf(&text, " and %zu more", count - CHANNELS_SHOWN);
    }
    if (count > 0) {
        page_line(page, "  %s: %s", auxiliary ? "auxiliary" : "neural", buffer_text(&text));
    }
}

static void describe_signal(Page *page, const StreamCount *stream) {
    OWNED_BY(buffer_free) Buffer text = {0};
    add_signal(&text, stream->signal);
    page_line(page, "signal %s: %s, %ju %s%s, %ju %s%s", stream->name, buffer_text(&text),
              COUNTED(stream->rows, "sample"), COUNTED(stream->gap_count, "gap"));
    if (stream->rows > 0) {
        page_line(page, "  time: %.9g s in all, from %.6f s to %.6f s, on %ju %s%s",
                  (double)stream->rows / stream->signal->rate, stream->first_time, stream->end_time,
                  COUNTED(stream->clock_count, "clock"));
    }
    describe_channels(page, stream->signal, false);
    describe_channels(page, stream->signal, true);
}

static void describe_table(Page *page, const StreamCount *stream) {
    OWNED_BY(buffer_free) Buffer text = {0};
    add_columns(&text, stream->table);
    page_line(page, "table %s: %ju %s%s, %ju %s%s", stream->name, COUNTED(stream->rows, "row"),
              COUNTED(stream->gap_count, "gap"));
    page_line(page, "  columns: %s", buffer_text(&text));
    for (size_t a = 0; a < stream->table->axis_count; a++) {
        const Axis *axis = &stream->table->axes[a];
        page_line(page, "  axis %s: %ju %s%s, from %s to %s", axis->name,
                  COUNTED(axis->size, "value"), cell_name(axis->values[0]),
                  cell_name(axis->values[axis->size - 1]));
    }
}

static void describe_gaps(Page *page, const StreamCount *stream) {
    for (size_t i = 0; i < stream->gap_count && i < GAPS_SHOWN; i++) {
        const GapNote *gap = &stream->gaps[i];
        if (isnan(gap->time)) {
            page_line(page, "  gap after %ju %s%s: %s",
                      COUNTED(gap->rows_before, stream->signal ? "sample" : "row"), gap->reason);
        } else {
            page_line(page, "  gap at %.6f s: %s", gap->time, gap->reason);
        }
    }
    if (stream->gap_count > GAPS_SHOWN) {
        page_line(page, "  --list shows the other gaps");
    }
}

void describe_counts(Page *page, const StreamCounts *counts) {
    const Opening *opening = counts->opening;
    page_line(page, "%s: %ju %s%s, %" PRIu64 " bytes, main output %s",
              opening->live ? "live stream" : "stream", COUNTED(counts->frames, "frame"),
              counts->bytes, opening->main);
    if (opening->began) {
        page_line(page, "  began: %s", opening->began);
    }
    for (size_t i = 0; i < opening->stage_count; i++) {
        const Provenance *stage = &opening->stages[i];
        page_line(page, "  %s %s  # peck %s", stage->piped ? "|" : "$", stage->command,
                  stage->version);
    }
    for (size_t i = 0; i < counts->names.count; i++) {
        const StreamCount *stream = &counts->streams[i];
        (stream->signal ? describe_signal : describe_table)(page, stream);
        describe_gaps(page, stream);
    }
}

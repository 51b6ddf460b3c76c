#include "signal/iir_steps.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/iir.h"
#include "signal/channels.h"
#include "signal/transform_steps.h"

#include <float.h>

/* How far a backward pass has forgotten its start when its output is first used. */
static const double FORGOTTEN = 1e-6;
/* The step to a rail, or to a dropout's fill, can be hundreds of times the size of the signal. */
static const double SETTLED_AFTER_BAD = 1e-4;

static struct {
    const Signal *in;
    bool zero_phase;
    int64_t edge_rows; /* that it takes to settle */
    int64_t bad_rows;
} current;

/* The rows around a span, or after it alone if the filter is causal. */
static BadSpan ringing(BadSpan span, int64_t rows) {
    return (BadSpan){span.first - (current.zero_phase ? rows : 0), span.end + rows, span.channel,
                     BAD_UNSETTLED};
}

/* An unsettled span is not lengthened, since what caused it reaches this filter too. */
static void spread(BadSpan span, BadSpanList *out) {
    bad_spans_add(out, span);
    if (span.reason != BAD_UNSETTLED) {
        bad_spans_add(out, ringing(span, current.bad_rows));
    }
}

bool iir_use(const Sections *sections, IirSettings settings, const Signal *in, Signal *out,
             Error *err) {
    double lookahead = fmax(ceil(sections_settling(sections, FORGOTTEN)), 1);
    Layout layout = signal_layout(in);
    size_t row_size = layout.channel_count * sample_size(layout_output_type(layout));
    if (!signal_require_neural(out, err)) {
        return false;
    }
    if (!(lookahead < 0x1p52)) {
        return FAIL(err, "the filter is too slow to be stable at %g Hz; downsample first",
                    out->rate);
    }
    if (settings.zero_phase &&
        !signal_check_held(out, 2 * lookahead, row_size, "downsample first", err)) {
        return false;
    }
    OWNED bool *bypass = NEW(bool, out->channel_count);
    for (size_t c = 0; c < out->channel_count; c++) {
        bypass[c] = out->channels[c].auxiliary;
        if (!bypass[c] && !sections_pass_offset(sections)) {
            out->channels[c].offset = 0;
        }
    }
    current.in = in;
    current.zero_phase = settings.zero_phase;
    current.edge_rows = (int64_t)ceil(sections_settling(sections, settings.settled));
    current.bad_rows = (int64_t)ceil(sections_settling(sections, SETTLED_AFTER_BAD));
    transform_use(settings.zero_phase
                      ? iir_new_zero_phase(layout, sections, bypass, (size_t)lookahead)
                      : iir_new(layout, sections, bypass),
                  spread, in, out);
    return true;
}

static void mark_around_nonfinite(Rows rows, int64_t first_row) {
    Layout layout = signal_layout(current.in);
    for (size_t c = 0; c < layout.channel_count; c++) {
        BadSpan run = {first_row, first_row, (int32_t)c};
        for (size_t i = 0; i <= rows.count; i++) {
            if (i == rows.count || fabs(sample_at(layout.type, rows.samples,
                                                  i * layout.channel_count + c)) <= FLT_MAX) {
                if (run.first < run.end) {
                    transform_mark(ringing(run, current.edge_rows));
                }
                run.first = run.end + 1;
            }
            run.end++;
        }
    }
}

bool iir_flow(Stage *stage, const Block *block, Error *err) {
    Rows rows = {block->samples, block->count};
    if (transform_rows_taken() == 0) {
        transform_mark((BadSpan){0, current.edge_rows, EVERY_CHANNEL, BAD_UNSETTLED});
    }
    if (!rows_are_finite(rows, signal_layout(current.in))) {
        mark_around_nonfinite(rows, transform_rows_taken());
    }
    return transform_flow(stage, block, err);
}

bool iir_finish(Stage *stage, Error *err) {
    int64_t end = transform_rows_taken();
    transform_mark(ringing((BadSpan){end, end, EVERY_CHANNEL}, current.edge_rows));
    return transform_finish(stage, err);
}

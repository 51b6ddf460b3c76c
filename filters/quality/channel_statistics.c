#include "quality/channel_statistics.h"

#include "base/memory.h"
#include "signal/channels.h"

static const double PIECE_SECONDS = 1;
/* The longest record in common use, that of sleep recordings. */
static const double MOST_PADDING_SECONDS = 30;
enum { CHANCE_REPEATS = 3, CHANCE_REPEATS_BY_ODDS = 100 };

ChannelStatistics channel_statistics_new(const Signal *signal, double flat_seconds) {
    size_t piece_rows = (size_t)fmin(PIECE_SECONDS * signal->rate, INT32_MAX);
    return (ChannelStatistics){
        .signal = signal,
        .flat_rows = round(flat_seconds * signal->rate),
        .running = running_totals_new(signal_layout(signal), piece_rows),
        .held = NEW(HeldRuns, signal->channel_count),
    };
}

void channel_statistics_free(ChannelStatistics *statistics) {
    running_totals_free(statistics->running);
    free(statistics->held);
    bad_spans_free(&statistics->spans);
    *statistics = (ChannelStatistics){0};
}

/* A span starts at the first repeat, so the run of one value is a row longer. */
static double flat_in_latest(const ChannelStatistics *statistics, const HeldRuns *runs) {
    double rows = (double)(runs->end - runs->first + 1);
    return rows > 1 && rows >= statistics->flat_rows ? rows : 0;
}

static void add_held(const ChannelStatistics *statistics, HeldRuns *runs, BadSpan span) {
    if (span.first > runs->end) {
        runs->flat += flat_in_latest(statistics, runs);
        runs->first = span.first;
    }
    runs->end = span.end > runs->end ? span.end : runs->end;
}

void channel_statistics_add(ChannelStatistics *statistics, const Block *block) {
    running_totals_add(statistics->running, (Rows){block->samples, block->count});
    statistics->spans.count = 0;
    bad_spans_add_all(&statistics->spans, block, statistics->row_count - block->start);
    BadSpans spans = bad_spans_merged(&statistics->spans);
    for (size_t i = 0; i < spans.count; i++) {
        BadSpan span = spans.items[i];
        if (span.reason == BAD_HELD && span.channel != EVERY_CHANNEL) {
            add_held(statistics, &statistics->held[span.channel], span);
        }
    }
    statistics->row_count += (int64_t)block->count;
}

void channel_statistics_break(ChannelStatistics *statistics) {
    running_totals_break(statistics->running);
}

void channel_statistics_find_padding(ChannelStatistics *statistics) {
    int64_t first = 0;
    for (size_t c = 0; c < statistics->signal->channel_count; c++) {
        const HeldRuns *runs = &statistics->held[c];
        int64_t held_from =
            runs->end == statistics->row_count ? runs->first : statistics->row_count;
        first = !statistics->signal->channels[c].auxiliary && held_from > first ? held_from : first;
    }
    int64_t rows = statistics->row_count - first;
    if (rows < first && (double)rows <= MOST_PADDING_SECONDS * statistics->signal->rate) {
        statistics->padding = rows;
    }
}

static double flat_rows(const ChannelStatistics *statistics, size_t channel) {
    HeldRuns runs = statistics->held[channel];
    runs.end -= runs.end == statistics->row_count ? statistics->padding : 0;
    return runs.flat + flat_in_latest(statistics, &runs);
}

/* A few repeats at the peak come by chance, and more of them the more the channel repeats
 * elsewhere. One that rests more often than it moves is too coarse to tell. */
static double clipped_rows(const ChannelStatistics *statistics, Totals totals) {
    double at_peaks = totals.repeats_at_min + totals.repeats_at_max;
    double odds = (totals.repeats - at_peaks) / (totals.count - totals.repeats);
    if (totals.last == totals.min || totals.last == totals.max) {
        at_peaks -= (double)statistics->padding;
    }
    bool beyond_chance = odds < 1 && at_peaks > CHANCE_REPEATS + CHANCE_REPEATS_BY_ODDS * odds;
    return totals.min < totals.max && beyond_chance ? at_peaks : 0;
}

Findings channel_statistics_findings(const ChannelStatistics *statistics, size_t channel) {
    double gain = statistics->signal->channels[channel].gain;
    double offset = statistics->signal->channels[channel].offset;
    Totals totals = running_totals_of(statistics->running, channel);
    double rows = (double)(statistics->row_count - statistics->padding);
    return (Findings){
        .mean = totals.mean * gain + offset,
        .sd = totals.sd * fabs(gain),
        .min = (gain < 0 ? totals.max : totals.min) * gain + offset,
        .max = (gain < 0 ? totals.min : totals.max) * gain + offset,
        .amplitude = totals.amplitude * fabs(gain),
        .noise = totals.noise * fabs(gain),
        .flat = totals.min == totals.max
                    ? 1
                    : clamp(flat_rows(statistics, channel) / rows, (Interval){0, 1}),
        .clipped = clipped_rows(statistics, totals) / rows,
        .not_finite = ((double)statistics->row_count - totals.count) / rows,
    };
}

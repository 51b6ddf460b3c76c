#include "quality/survey.h"

#include "base/memory.h"
#include "signal/channels.h"

static const double PIECE_SECONDS = 1;
/* The longest record in common use, that of sleep recordings. */
static const double MOST_PADDING_SECONDS = 30;
enum { CHANCE_REPEATS = 3, CHANCE_REPEATS_BY_ODDS = 100 };

Survey survey_new(const Signal *signal, double flat_seconds) {
    size_t piece_rows = (size_t)fmin(PIECE_SECONDS * signal->rate, INT32_MAX);
    return (Survey){
        .signal = signal,
        .flat_rows = round(flat_seconds * signal->rate),
        .statistics = channel_statistics_new(signal_layout(signal), piece_rows),
        .held = NEW(HeldRuns, signal->channel_count),
    };
}

void survey_free(Survey *survey) {
    channel_statistics_free(survey->statistics);
    free(survey->held);
    bad_spans_free(&survey->spans);
    *survey = (Survey){0};
}

/* A span starts at the first repeat, so the run of one value is a row longer. */
static double flat_in_latest(const Survey *survey, const HeldRuns *runs) {
    double rows = (double)(runs->end - runs->first + 1);
    return rows > 1 && rows >= survey->flat_rows ? rows : 0;
}

static void add_held(const Survey *survey, HeldRuns *runs, BadSpan span) {
    if (span.first > runs->end) {
        runs->flat += flat_in_latest(survey, runs);
        runs->first = span.first;
    }
    runs->end = span.end > runs->end ? span.end : runs->end;
}

void survey_add(Survey *survey, const Block *block) {
    channel_statistics_add(survey->statistics, (Rows){block->samples, block->count});
    survey->spans.count = 0;
    bad_spans_add_all(&survey->spans, block, survey->row_count - block->start);
    BadSpans spans = bad_spans_merged(&survey->spans);
    for (size_t i = 0; i < spans.count; i++) {
        BadSpan span = spans.items[i];
        if (span.reason == BAD_HELD && span.channel != EVERY_CHANNEL) {
            add_held(survey, &survey->held[span.channel], span);
        }
    }
    survey->row_count += (int64_t)block->count;
}

void survey_break(Survey *survey) {
    channel_statistics_break(survey->statistics);
}

void survey_find_padding(Survey *survey) {
    int64_t first = 0;
    for (size_t c = 0; c < survey->signal->channel_count; c++) {
        const HeldRuns *runs = &survey->held[c];
        int64_t held_from = runs->end == survey->row_count ? runs->first : survey->row_count;
        first = !survey->signal->channels[c].auxiliary && held_from > first ? held_from : first;
    }
    int64_t rows = survey->row_count - first;
    if (rows < first && (double)rows <= MOST_PADDING_SECONDS * survey->signal->rate) {
        survey->padding = rows;
    }
}

static double flat_rows(const Survey *survey, size_t channel) {
    HeldRuns runs = survey->held[channel];
    runs.end -= runs.end == survey->row_count ? survey->padding : 0;
    return runs.flat + flat_in_latest(survey, &runs);
}

/* A few repeats at the peak come by chance, and more of them the more the channel repeats
 * elsewhere. One that rests more often than it moves is too coarse to tell. */
static double clipped_rows(const Survey *survey, Totals totals) {
    double at_peaks = totals.repeats_at_min + totals.repeats_at_max;
    double odds = (totals.repeats - at_peaks) / (totals.count - totals.repeats);
    if (totals.last == totals.min || totals.last == totals.max) {
        at_peaks -= (double)survey->padding;
    }
    bool beyond_chance = odds < 1 && at_peaks > CHANCE_REPEATS + CHANCE_REPEATS_BY_ODDS * odds;
    return totals.min < totals.max && beyond_chance ? at_peaks : 0;
}

Findings survey_findings(const Survey *survey, size_t channel) {
    double gain = survey->signal->channels[channel].gain;
    double offset = survey->signal->channels[channel].offset;
    Totals totals = channel_statistics_totals(survey->statistics, channel);
    double rows = (double)(survey->row_count - survey->padding);
    return (Findings){
        .mean = totals.mean * gain + offset,
        .sd = totals.sd * fabs(gain),
        .min = (gain < 0 ? totals.max : totals.min) * gain + offset,
        .max = (gain < 0 ? totals.min : totals.max) * gain + offset,
        .amplitude = totals.amplitude * fabs(gain),
        .noise = totals.noise * fabs(gain),
        .flat = totals.min == totals.max
                    ? 1
                    : clamp(flat_rows(survey, channel) / rows, (Interval){0, 1}),
        .clipped = clipped_rows(survey, totals) / rows,
        .not_finite = ((double)survey->row_count - totals.count) / rows,
    };
}

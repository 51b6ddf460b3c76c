/* quality: finds channels that are flat, clipped or not finite. */
#include "base/memory.h"
#include "dsp/channel_statistics.h"
#include "signal/channels.h"
#include "stream/filter.h"

/* However low the rate, a few equal samples are chance. */
static const double MIN_FLAT_RUN = 10;

static double flat_seconds;
static double tolerance;
static bool keep_signal;

static const Signal *surveyed;
static ChannelStatistics *statistics;

static const Option options[] = {
    {"flat", "S", "how long a value must last to count as flat", .initial = "0.1",
     .number = &flat_seconds, .positive = true},
    {"tolerance", "SHARE", "the share of flat or clipped samples that still passes",
     .initial = "0.001", .number = &tolerance, .min = 0, .max = 1},
    {"keep-signal", NULL, "pass the signal on as well", .flag = &keep_signal},
    {0},
};

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.keeps_signal = keep_signal};
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    (void)stage;
    (void)out;
    (void)err;
    surveyed = in;
    statistics = channel_statistics_new(signal_layout(in),
                                        fmax(MIN_FLAT_RUN, round(flat_seconds * in->rate)));
    return true;
}

static bool flow(Stage *stage, const Block *block, Error *err) {
    (void)stage;
    (void)err;
    channel_statistics_add(statistics, (Rows){block->samples, block->count});
    return true;
}

static bool finish_stretch(Stage *stage, Error *err) {
    (void)stage;
    (void)err;
    channel_statistics_break(statistics);
    return true;
}

static const char *verdict(Findings found) {
    if (found.bad != 0) {
        return isnan(found.bad) ? "no samples" : "bad samples";
    }
    if (found.clipped > tolerance) {
        return "clipped";
    }
    return found.flat > tolerance || found.min == found.max ? "flat" : "ok";
}

static void add_channel(Table *table, const Channel *channel, Findings found) {
    double ends[] = {found.min * channel->gain + channel->offset,
                     found.max * channel->gain + channel->offset};
    const Cell cells[] = {
        cell_label(channel->name),
        cell_label(channel->auxiliary ? "auxiliary" : "neural"),
        *channel->unit ? cell_label(channel->unit) : CELL_MISSING,
        surveyed->rate,
        (double)channel_statistics_row_count(statistics) / surveyed->rate,
        found.mean * channel->gain + channel->offset,
        found.sd * fabs(channel->gain),
        fmin(ends[0], ends[1]),
        fmax(ends[0], ends[1]),
        found.flat,
        found.clipped,
        found.bad,
        cell_label(verdict(found)),
    };
    table_add_row(table, cells);
}

static bool drain(Stage *stage, Table *unused, Error *err) {
    (void)unused;
    OWNED_BY(table_free) Table table = {0};
    table_add_columns(
        &table, "channel,role,unit,rate,seconds,mean,sd,min,max,flat,clipped,bad,quality_status",
        NULL);
    for (size_t c = 0; c < surveyed->channel_count; c++) {
        add_channel(&table, &surveyed->channels[c], channel_statistics_findings(statistics, c));
    }
    channel_statistics_free(statistics);
    return stage_put_rows(stage, stage->opening.main, &table, err);
}

static const Filter filter = {
    .usage = {"quality", "find flat, clipped and broken channels", options},
    .main = "quality",
    .modes = modes,
    .signal = {start, flow, finish_stretch, .consumes = true},
    .drain = drain,
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}

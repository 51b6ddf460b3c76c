/* quality: finds channels that are flat, clipped, dead, noisy, bridged or not finite. */
#include "base/memory.h"
#include "quality/channel_table.h"
#include "quality/set_aside.h"
#include "stream/filter.h"

static double flat_seconds;
static double tolerance;
static double every;
static bool keep_signal;
static const char *prefix;

static const Signal *input;
static const Signal *output;
static ChannelStatistics statistics;
static double rows_a_report; /* infinite without --every */
static Mark reached;
static ChannelTable channels;

static const Option options[] = {
    {"set-aside", NULL, "pass the signal on, with its bad channels made auxiliary",
     .flag = &channels.sets_aside},
    {"every", "S", "judge each S seconds as they come, instead of the whole signal",
     .number = &every, .min = 1, .max = 1e6},
    {"keep-signal", NULL, "pass the signal on as it is", .flag = &keep_signal},
    {"flat", "S", "how long a value must last to count as flat", .initial = "0.1",
     .number = &flat_seconds, .positive = true},
    {"tolerance", "SHARE", "the share of flat or clipped samples that still passes",
     .initial = "0.001", .number = &tolerance, .min = 0, .max = 1},
    {"prefix", "P", "put P before the name of the table", .text = &prefix},
    {0},
};

static const char *table_name(const Stage *stage) {
    return stage_prefixed(stage, "quality");
}

static bool setup(Stage *stage, Error *err) {
    stage->prefix = prefix;
    stage->opening.main = channels.sets_aside ? NULL : table_name(stage);
    channels.timed = !isnan(every);
    return !keep_signal || !channels.sets_aside ||
           FAIL_USAGE(err, "--set-aside passes the signal on already; leave out --keep-signal");
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.keeps_signal = keep_signal};
}

static bool start(Stage *stage, const Signal *in, Signal *out, Error *err) {
    input = in;
    output = out;
    statistics = channel_statistics_new(in, flat_seconds);
    rows_a_report = channels.timed ? ceil(every * in->rate) : INFINITY;
    set_aside_start(out);
    channel_table_add_columns(&channels);
    return stage_put_rows(stage, table_name(stage), &channels.table, err);
}

/* Writes the rows for what has been seen, and starts afresh. */
static bool judge(Stage *stage, bool at_end, Error *err) {
    channel_statistics_break(&statistics);
    if (at_end) {
        channel_statistics_find_padding(&statistics);
    }
    OWNED Verdict *verdicts = verdicts_of(&statistics, tolerance);
    if (channels.sets_aside && !set_aside_decide(stage, verdicts, err)) {
        return false;
    }
    if (!channels.timed || statistics.row_count > 0) {
        channel_table_add_rows(&channels, &statistics, verdicts, output, reached.clock,
                               reached.time);
    }
    channel_statistics_free(&statistics);
    statistics = channel_statistics_new(input, flat_seconds);
    return stage_move_rows(stage, table_name(stage), &channels.table, err);
}

static bool flow(Stage *stage, const Block *block, Error *err) {
    if (channels.sets_aside && !set_aside_block(stage, block, err)) {
        return false;
    }
    for (Block part = *block; part.start < block_end(block); part.start += (int64_t)part.count) {
        part.samples = (const char *)block->samples +
                       (size_t)(part.start - block->start) * signal_row_size(input);
        part.count = (size_t)fmin((double)(block_end(block) - part.start),
                                  rows_a_report - (double)statistics.row_count);
        channel_statistics_add(&statistics, &part);
        reached = (Mark){part.clock, block_time(&part, input, part.count)};
        if ((double)statistics.row_count >= rows_a_report && !judge(stage, false, err)) {
            return false;
        }
    }
    return true;
}

static bool finish_stretch(Stage *stage, Error *err) {
    channel_statistics_break(&statistics);
    return !channels.sets_aside || !stage->gap || set_aside_gap(stage, stage->gap, err);
}

static bool drain(Stage *stage, Table *unused, Error *err) {
    (void)unused;
    return judge(stage, true, err);
}

static const Filter filter = {
    .usage = {"quality", "find bad channels, and set them aside", options},
    .setup = setup,
    .modes = modes,
    .signal = {start, flow, finish_stretch, .consumes = true},
    .drain = drain,
};

int main(int argc, char **argv) {
    return filter_main(&filter, argc, argv);
}

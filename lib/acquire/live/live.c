#include "acquire/live/live.h"

#include "acquire/live/replay.h"
#include "acquire/merge.h"

static const double REPLAY_BLOCK_MS = 10;

static bool realtime;
static double speed;

const Option live_options[] = {
    {"realtime", NULL, "replay a recording at its own pace, as a live rig, in blocks of 10 ms",
     .flag = &realtime},
    {"speed", "X", "with --realtime, run this many times faster", .number = &speed,
     .positive = true},
    {0},
};

static bool check_options(Error *err) {
    return realtime || isnan(speed) || FAIL_USAGE(err, "--speed goes with --realtime");
}

static Reader *open_replay(const Names *operands, ReadOptions options, Stage *stage, Error *err) {
    options.block_ms = isnan(options.block_ms) ? REPLAY_BLOCK_MS : options.block_ms;
    Reader *source = merge_open(operands, &options, err);
    return source != NULL ? replay_open(source, isnan(speed) ? 1 : speed, stage) : NULL;
}

Reader *live_open(const Names *operands, const ReadOptions *options, Stage *stage, Error *err) {
    if (!check_options(err)) {
        return NULL;
    }
    return realtime ? open_replay(operands, *options, stage, err)
                    : merge_open(operands, options, err);
}

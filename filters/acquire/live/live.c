#include "acquire/live/live.h"

#include "acquire/live/data_age.h"
#include "acquire/live/multiplexer.h"
#include "acquire/live/replay.h"
#include "acquire/merge.h"
#include "base/memory.h"
#include "formats/live/address.h"
#include "formats/live/liblsl.h"
#include "formats/wait.h"

static const double REPLAY_BLOCK_MS = 10;

static bool follow;
static bool realtime;
static double speed;
static double silence;
static DataAge age;

const Option live_options[] = {
    {"follow", NULL, "read files and pipes while they are written, until Ctrl-C", .flag = &follow},
    {"realtime", NULL, "replay a recording at its own pace, as a live rig, in blocks of 10 ms",
     .flag = &realtime},
    {"speed", "X", "with --realtime, run this many times faster", .number = &speed,
     .positive = true},
    {"silence", "S", "of several live sources, one whose signal stops for this long gets a gap",
     .number = &silence, .initial = "30", .positive = true},
    {0},
};

static bool check_options(const ReadOptions *options, Error *err) {
    if (follow && (realtime || options->concat)) {
        return FAIL_USAGE(err, "--follow cannot go with %s", realtime ? "--realtime" : "--concat");
    }
    return realtime || isnan(speed) || FAIL_USAGE(err, "--speed goes with --realtime");
}

static bool needs_multiplexer(const Operand *operands, size_t count, const ReadOptions *options) {
    bool may_be_live = options->follow;
    for (size_t i = 0; i < count; i++) {
        may_be_live |= format_of_address(operands[i].address) != NULL;
    }
    return may_be_live && count > 1 && !options->concat;
}

/* A liblsl from outside the system brings a newer libstdc++, which must be loaded before libzmq can
 * load the system's. If it fails, its source says so. */
static void load_liblsl_first(const Operand *operands, size_t count) {
    Error ignored;
    for (size_t i = 0; i < count; i++) {
        if (address_after(operands[i].address, LSL_SCHEME) != NULL && liblsl_load(&ignored)) {
            return;
        }
    }
}

Reader *live_open(const Names *texts, const ReadOptions *given, Stage *stage, Error *err) {
    if (!check_options(given, err)) {
        return NULL;
    }
    ReadOptions options = *given;
    options.follow = follow;
    options.block_ms = realtime && isnan(options.block_ms) ? REPLAY_BLOCK_MS : options.block_ms;
    size_t count;
    OWNED Operand *operands = operands_parse(texts, &count);
    load_liblsl_first(operands, count);
    Reader *reader = needs_multiplexer(operands, count, &options)
                         ? multiplexer_open(operands, count, &options, silence, err)
                         : merge_open(operands, count, &options, err);
    if (reader == NULL) {
        return NULL;
    }
    reader->opening.live |= follow;
    age.has_backlog = follows_file(operands[0].address, &options);
    return realtime ? replay_open(reader, isnan(speed) ? 1 : speed, stage) : reader;
}

bool live_next(Reader *reader, Stage *stage, Frame *frame, Error *err) {
    if (!reader->opening.live || realtime) {
        return reader->next(reader, frame, err);
    }
    if (!data_age_next(&age, reader, frame, err)) {
        return false;
    }
    if (frame->kind == FRAME_SAMPLES) {
        live_note_samples(reader->name);
    }
    outlet_note_rig(stage->outlet, frame->rig);
    return true;
}

#include "quality/set_aside.h"

#include "base/memory.h"
#include "cli/report.h"
#include "signal/block_queue.h"

static Signal *output;
static BlockQueue waiting;
static bool decided;

void set_aside_start(Signal *out) {
    output = out;
}

static bool put_frame(Stage *stage, FrameKind kind, const char *text, Error *err) {
    return stage_put(
        stage, &(Frame){.kind = kind, .stream = stage->signal, .signal = output, .text = text},
        err);
}

bool set_aside_block(Stage *stage, const Block *block, Error *err) {
    return decided ? stage_put_block(stage, stage->signal, output, block, err)
                   : block_queue_add(&waiting, block, output, err);
}

bool set_aside_gap(Stage *stage, const char *reason, Error *err) {
    return decided ? put_frame(stage, FRAME_GAP, reason, err)
                   : block_queue_add_gap(&waiting, reason, err);
}

static void make_auxiliary(const char *stream, const Verdict *verdicts) {
    OWNED_BY(names_free) Names bad = {0};
    size_t neural = 0;
    for (size_t c = 0; c < output->channel_count; c++) {
        neural += !output->channels[c].auxiliary;
        if (verdicts[c].spoils) {
            names_add(&bad, intern_format("%s (%s)", output->channels[c].name,
                                          channel_status_name(verdicts[c].status)));
        }
    }
    if (bad.count > 0 && bad.count == neural) {
        WARN("every neural channel of '%s' is bad, so none is set aside: %s", stream,
             names_join(&bad));
    } else if (bad.count > 0) {
        WARN("bad channels of '%s' are set aside: %s", stream, names_join(&bad));
        for (size_t c = 0; c < output->channel_count; c++) {
            output->channels[c].auxiliary |= verdicts[c].spoils;
        }
    }
}

bool set_aside_decide(Stage *stage, const Verdict *verdicts, Error *err) {
    if (decided) {
        return true;
    }
    decided = true;
    make_auxiliary(stage->signal, verdicts);
    return put_frame(stage, FRAME_SIGNAL, NULL, err) &&
           block_queue_drain(&waiting, (QueueReader){set_aside_block, set_aside_gap}, stage, err);
}

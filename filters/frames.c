/* frames: looks inside, checks, records and recovers streams, and makes keys for sockets. */
#include "frames/describe.h"
#include "frames/recover.h"
#include "frames/watch.h"
#include "stream/program.h"
#include "stream/socket/keys.h"
#include "stream/socket/settings.h"
#include "stream/transport.h"

static struct {
    const char *from;
    const char *to;
    const char *keygen;
    Names drop;
    bool list;
    bool watch;
    bool check;
    bool recover;
} chosen;

static const Option options[] = {
    {NULL, "STREAM", "a file or ZeroMQ endpoint, as for -i", .text = &chosen.from},
    {"list", NULL, "print a line for each frame", .flag = &chosen.list},
    {"watch", NULL, "print rates, delays and gaps each second", .flag = &chosen.watch},
    {"check", NULL, "print nothing unless something is wrong", .flag = &chosen.check},
    {"recover", NULL, "write a whole stream from the sound part of a cut one",
     .flag = &chosen.recover},
    {"drop", "NAMES", "leave these signals or tables out of the copy", .list = &chosen.drop},
    {"keygen", "NAME", "write a secret key to NAME.key and its public key to NAME.pub",
     .text = &chosen.keygen},
    {"output", "TO", "copy the stream to a file, a ZeroMQ endpoint, or - for standard output",
     .letter = 'o', .text = &chosen.to},
    {0},
};

typedef struct {
    Stage *stage;
    Page page;
    StreamCounts counts;
    Watch *watch;
} Inspection;

static bool flush_page(void *page, Error *err) {
    return page_flush(page, err);
}

static bool take_frame(Inspection *inspection, const Frame *frame, Error *err) {
    Stage *stage = inspection->stage;
    if (frame->kind == FRAME_ROWS && !inlet_rows(stage->inlet, frame->table, err)) {
        return false;
    }
    if (chosen.list) {
        describe_frame(&inspection->page, frame);
    }
    stream_counts_add(&inspection->counts, frame);
    return (!inspection->watch || watch_add(inspection->watch, frame, err)) &&
           (!stage->outlet || !frame->stream || names_find(&chosen.drop, frame->stream, NULL) ||
            stage_put(stage, frame, err));
}

static bool take_frames(Inspection *inspection, Frame *frame, Error *err) {
    while (take_frame(inspection, frame, err)) {
        if (frame->kind == FRAME_CLOSE) {
            return true;
        }
        if (!inlet_next(inspection->stage->inlet, frame, err)) {
            break;
        }
    }
    return false;
}

/* What came before a fault is still shown, since that is what one looks inside for. */
static bool inspect(Stage *stage, Frame *opening, Error *err) {
    bool aside = chosen.to && strcmp(chosen.to, "-") == 0;
    Inspection inspection = {.stage = stage, .page = page_new(aside)};
    if (chosen.watch && !(inspection.watch = watch_start(aside, err))) {
        return false;
    }
    inlet_serve(stage->inlet, stage->outlet);
    inlet_on_idle(stage->inlet, flush_page, &inspection.page);
    bool ok = take_frames(&inspection, opening, err);
    watch_stop(inspection.watch);
    if (!chosen.list && !chosen.watch && !chosen.check && !chosen.to) {
        describe_counts(&inspection.page, &inspection.counts);
    }
    Error ignored;
    ok = page_flush(&inspection.page, ok ? err : &ignored) && ok;
    page_free(&inspection.page);
    stream_counts_free(&inspection.counts);
    return ok;
}

/* A plain copy has its input's very bytes, so unlike a recovery it adds no stage to the opening. */
static bool open_copy(Stage *stage, const Opening *opening, Error *err) {
    if (chosen.recover || chosen.drop.count > 0) {
        stage->opening.main = opening->main;
        return program_open_output(stage, err);
    }
    Sender *sender = sender_open(stage->output, stage->opening.live, err);
    stage->outlet = sender ? outlet_new(sender, opening) : NULL;
    return sender != NULL;
}

static bool check_options(const Stage *stage, Error *err) {
    if (chosen.list + chosen.watch + chosen.check + chosen.recover + (chosen.keygen != NULL) > 1) {
        return FAIL_USAGE(err, "give only one of --list, --watch, --check, --recover and --keygen");
    }
    if (chosen.drop.count > 0 && (!chosen.to || chosen.recover)) {
        return FAIL_USAGE(err, "--drop is for a copy; give -o, and leave out --recover");
    }
    if (chosen.from && stage->input) {
        return FAIL_USAGE(err, "give one stream, with -i or without");
    }
    if (chosen.keygen && (chosen.from || stage->input || chosen.to)) {
        return FAIL_USAGE(err, "--keygen reads no stream and writes none");
    }
    return stage->output || (!socket_settings.spool && !socket_settings.tap) ||
           FAIL_USAGE(err, "--spool and --tap are for a copy; give -o as well");
}

static bool run(Stage *stage, const void *steps, Error *err) {
    (void)steps;
    stage->output = chosen.recover && !chosen.to ? "-" : chosen.to;
    if (!check_options(stage, err)) {
        return false;
    }
    if (chosen.keygen) {
        return keys_generate(chosen.keygen, err);
    }
    stage->input = chosen.from ? chosen.from : stage->input;
    Frame opening;
    return program_open_input(stage, &opening, err) &&
           (!stage->output || open_copy(stage, opening.opening, err)) &&
           (chosen.recover ? recover_stream(stage, &opening, err) : inspect(stage, &opening, err));
}

int main(int argc, char **argv) {
    static const Usage usage = {"frames", "show, check, record or recover a stream, or make keys",
                                options, sender_options};
    return program_main(&(Program){.usage = &usage, .reads = true, .run = run}, &(Stage){0}, argc,
                        argv);
}

#include "stream/sink.h"

#include "stream/program.h"

typedef struct {
    const Sink *sink;
    Stage *stage;
} Loop;

static bool idle(void *context, Error *err) {
    const Loop *loop = context;
    return !loop->sink->idle || loop->sink->idle(loop->stage, err);
}

static bool run(Stage *stage, const void *steps, Error *err) {
    const Sink *sink = steps;
    Loop loop = {sink, stage};
    Frame frame;
    if (sink->setup && !sink->setup(stage, err)) {
        return false;
    }
    if (stage->answered) {
        return true;
    }
    if (!program_open_input(stage, &frame, err)) {
        return false;
    }
    inlet_on_idle(stage->inlet, idle, &loop);
    while (sink->flow(stage, &frame, err)) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        if (!inlet_next(stage->inlet, &frame, err)) {
            break;
        }
    }
    return false;
}

int sink_main(const Sink *sink, int argc, char **argv) {
    Program program = {.usage = &sink->usage, .reads = true, .run = run, .steps = sink};
    return program_main(&program, &(Stage){0}, argc, argv);
}

/* simulate conditioning: the trials of a fly's conditioning experiment, for engram. */
#include "simulate/protocol.h"
#include "simulate/tasks.h"

static Protocol protocol;
static const char *text;
static enum { SMP108_ON, SMP108_OFF } smp108;
static bool phase_given;

static const Option options[] = {
    {"protocol", "NAME|TEXT",
     "extinction, reversal, two-odour-reversal, second-order, or one written out", .text = &text,
     .initial = "extinction"},
    {"cycles", "N",
     "go through the phases this many times: 3 for the reversals, and otherwise 1, unless given",
     .integer = &protocol.cycles, .min = 1, .max = 1e9},
    {"runs", "N", "how many flies", .integer = &protocol.runs, .initial = "1", .min = 1,
     .max = 1e9},
    {"smp108", "on|off", "whether the neuron SMP108 works after the first training",
     .choice = &smp108, .initial = "on"},
    {"off-from", "PHASE", "the first phase in which it is off", .integer = &protocol.silenced_from,
     .given = &phase_given, .initial = "2", .min = 1, .max = INFINITY},
    {"seed", "N", "accepted as for the other tasks; a protocol has no randomness",
     .integer = &(int64_t){0}},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    if (!protocol_parse(&protocol, text, err)) {
        return false;
    }
    if (smp108 == SMP108_ON) {
        protocol.silenced_from = INT64_MAX;
        return !phase_given || FAIL_USAGE(err, "--off-from needs --smp108 off");
    }
    return protocol.silenced_from <= protocol.cycles * (int64_t)protocol.phase_count ||
           FAIL_USAGE(
               err, "--smp108 off starts at phase %jd, after the last; give an earlier --off-from",
               (intmax_t)protocol.silenced_from);
}

static bool run(Stage *stage, Error *err) {
    bool ok = protocol_run(&protocol, stage, err);
    protocol_free(&protocol);
    return ok;
}

const Source simulate_conditioning = {
    .usage = {.name = "simulate conditioning",
              .summary = "list the trials of a conditioning protocol",
              .options = options},
    .main = "trials",
    .setup = setup,
    .run = run,
};

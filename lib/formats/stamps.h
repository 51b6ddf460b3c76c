/* The one rule for when time stamps show a gap in a signal, in files and live sources alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum { STEP_EVEN, STEP_PAUSE, STEP_RESET } StampStep;

/* All in seconds. */
typedef struct {
    double period;
    double slack; /* a stamp that is later than this follows a pause */
    double reset; /* one that is earlier than this is on a new clock */
} StampRule;

/* A jump counts only if this many stamps in a row, or all that are left, bear it out. */
enum { LASTING_STAMPS = 8 };

/* For stamps that count samples, and head a packet or a file each. */
StampRule stamps_of_packets(double rate);
/* For a stamp of each sample from the recorder's clock, rounded to this many seconds. */
StampRule stamps_of_recorder(double rate, double rounding);
/* For those that a computer made as the samples reached it. */
StampRule stamps_of_computer(double rate);

/* `late` is the stamp less the time at which it was due. */
static inline bool stamp_is_on_time(const StampRule *rule, double late) {
    return late <= rule->slack && late >= -rule->slack;
}

static inline StampStep stamp_step(const StampRule *rule, double late) {
    if (late > rule->slack) {
        return STEP_PAUSE;
    }
    return late < -rule->reset ? STEP_RESET : STEP_EVEN;
}

/* Whether the first of these stamps, which was due at `due`, is only a stray: a later one is on
 * time again. */
bool stamp_is_stray(const StampRule *rule, double due, const double *stamps, size_t count);

/* What the first stamps of a signal tell of its rate. */
typedef struct {
    double rate;     /* not finite and above zero if they tell nothing */
    double rounding; /* seconds; 0 unless they are too coarse to step evenly */
    bool jittery;
} StampEstimate;

StampEstimate stamps_estimate(const double *stamps, size_t count);

#include "monitor/rig_state.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"
#include "stream/socket/disk_watch.h"

#include <stdio.h>

/* How long a fault that is over in a moment stays on show. */
static const double GAP_SECONDS = 10;
enum { FAULT_TRIALS = 5 };
/* The time to get through what a tap has kept from before the monitor joined. */
static const double BACKLOG_SECONDS = 1;

const char *rig_state_name(RigState state) {
    static const char *const names[] = {"waiting",   "ok",           "ended", "absent",
                                        "failed",    "silent",       "late",  "low_disk",
                                        "bad_trial", "bad_channels", "gap",   "idle"};
    return names[state];
}

bool rig_state_is_fault(RigState state) {
    return state >= RIG_ABSENT;
}

static double age_of(double time) {
    return time > 0 ? clock_seconds() - time : NAN;
}

static RigState judge_recording(const WatchedRig *rig, Buffer *detail) {
    const RigFacts *facts = &rig->facts;
    if (age_of(facts->last_sample) > rig->rules->silence) {
        buffer_add_text(detail, "no samples are coming");
        return RIG_SILENT;
    }
    if (facts->signal && age_of(facts->late_since) > BACKLOG_SECONDS) {
        buffer_add_text(detail, "the data are old; the analysis is behind or catching up");
        return RIG_LATE;
    }
    if (disk_is_low(facts->disk)) {
        buffer_add_text(detail, "the rig's disk is nearly full");
        return RIG_LOW_DISK;
    }
    if (facts->trial_fault && facts->trial_count - facts->faulty_trial < FAULT_TRIALS) {
        buffer_printf(detail, "trial %zu: %s", facts->faulty_trial, facts->trial_fault);
        return RIG_BAD_TRIAL;
    }
    if (facts->bad_channels.count > 0) {
        for (size_t i = 0; i < facts->bad_channels.count; i++) {
            buffer_printf(detail, "%s%s", i > 0 ? ", " : "", facts->bad_channels.items[i]);
        }
        return RIG_BAD_CHANNELS;
    }
    if (age_of(facts->last_gap) < GAP_SECONDS) {
        buffer_add_text(detail, "the signal has just had a gap");
        return RIG_GAP;
    }
    if (age_of(fmax(facts->last_trial, rig->since)) > rig->rules->idle) {
        buffer_add_text(detail, "no trials are coming");
        return RIG_IDLE;
    }
    return RIG_OK;
}

/* Where an error was passed on, the tap that passed it is beside the point. */
static const char *cause_of(const Error *failure) {
    static const char relayed[] = " ends with an error: ";
    const char *found = strstr(failure->text, relayed);
    return found ? found + strlen(relayed) : failure->text;
}

static RigState judge(const WatchedRig *rig, Buffer *detail) {
    switch (rig->link) {
    case LINK_NEVER:
        buffer_add_text(detail, "no stream has come yet");
        return age_of(rig->since) > rig->rules->silence ? RIG_ABSENT : RIG_WAITING;
    case LINK_CLOSED:
        return RIG_ENDED;
    case LINK_BROKEN:
        buffer_add_text(detail, cause_of(&rig->failure));
        return RIG_FAILED;
    default:
        return judge_recording(rig, detail);
    }
}

void rig_judge(WatchedRig *rig) {
    OWNED_BY(buffer_free) Buffer detail = {0};
    rig->state = judge(rig, &detail);
    snprintf(rig->detail, sizeof rig->detail, "%s", buffer_text(&detail));
    text_disarm(rig->detail);
}

RigFigures rig_figures(const WatchedRig *rig) {
    const RigFacts *facts = &rig->facts;
    const bool heard = facts->last_sample > 0 || facts->last_trial > 0;
    return (RigFigures){{
        [FIGURE_SAMPLE_AGE] = {"sample_age", age_of(facts->last_sample)},
        [FIGURE_TRIAL_AGE] = {"trial_age", age_of(facts->last_trial)},
        [FIGURE_DELAY] = {"delay", heard ? facts->delay : NAN},
        [FIGURE_GAPS] = {"gaps", heard ? (double)facts->gap_count : NAN},
        [FIGURE_BAD_CHANNELS] = {"bad_channels", heard ? (double)facts->bad_channels.count : NAN},
        [FIGURE_DISK_FREE] = {"disk_free", facts->disk.free > 0 ? facts->disk.free : NAN},
        [FIGURE_TRIALS] = {"trials", heard ? (double)facts->trial_count : NAN},
        [FIGURE_ACCURACY] = {"accuracy", history_recent_mean(&facts->outcomes, RECENT_TRIALS)},
    }};
}

#include "simulate/session.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/text.h"
#include "simulate/lfp.h"

#include <gsl/gsl_randist.h>
#include <math.h>

enum { CUES_PER_TRIAL = 5, BLOCK_SAMPLES = 1 << 16 };

static const double burst_seconds = 0.6;
static const double tail_seconds = 2;
static const double resting_burst = 0.3;  /* in backgrounds, at a value of 0 */
static const double burst_scatter = 0.12; /* from trial to trial, as the SD of a logarithm */
static const double artefact_power = 60;

struct Session {
    Lfp *lfp;
    double rate;
    size_t channel_count;
    size_t length;
    size_t position;
    size_t block_rows;
    int16_t *samples;
    Cue *cues;
    LfpBurst *bursts; /* in force up to each cue */
    size_t cue_count;
    size_t next_cue;
    size_t earlier_trials;
};

Signal session_signal(const RecordingPlan *plan) {
    size_t count = (size_t)plan->channel_count;
    Signal signal = {plan->rate, SAMPLE_INT16, count, NEW(Channel, count)};
    for (size_t c = 0; c < count; c++) {
        signal.channels[c] = (Channel){.name = intern_format("ch%zu", c + 1),
                                       .unit = intern("uV"),
                                       .gain = LFP_MICROVOLTS_PER_COUNT};
    }
    return signal;
}

static void add_cue(Session *session, double time, EventCode code, size_t trials_decided) {
    session->cues[session->cue_count++] = (Cue){time, code, trials_decided};
}

static void add_trial(Session *session, const RecordingPlan *plan, const BanditTrial *trial,
                      size_t index, gsl_rng *rng) {
    add_cue(session, trial->iti_time, CODE_START, index);
    add_cue(session, trial->stimulus_time, CODE_STIMULUS, index);
    if (isnan(trial->choice)) {
        add_cue(session, trial->end_time, CODE_NONE, index + 1);
        return;
    }
    EventCode peck = trial->choice == ARM_PLUS ? CODE_PLUS : CODE_MINUS;
    add_cue(session, trial->outcome_time, peck, index + 1);
    add_cue(session, trial->outcome_time, trial->reward > 0 ? CODE_REWARD : CODE_NONE, index + 1);
    double level = fmax(0, resting_burst + plan->coupling * trial->q[ARM_PLUS] +
                               (trial->choice == ARM_PLUS ? plan->choice_effect : 0) +
                               plan->growth * (double)(session->earlier_trials + index) / 1000);
    LfpBurst *burst = &session->bursts[session->cue_count];
    burst->gamma = level * gsl_ran_lognormal(rng, 0, burst_scatter);
    burst->broadband = plan->broadband * burst->gamma;
    burst->artefact = gsl_ran_bernoulli(rng, plan->artefacts) ? artefact_power : 0;
    add_cue(session, trial->outcome_time + burst_seconds, CODE_NONE, index + 1);
}

Session *session_new(const RecordingPlan *plan, const BanditTrial *trials, size_t count,
                     size_t earlier, gsl_rng *rng) {
    size_t channel_count = (size_t)plan->channel_count;
    size_t length = (size_t)ceil((trials[count - 1].end_time + tail_seconds) * plan->rate);
    size_t block_rows = isnan(plan->block_ms) ? BLOCK_SAMPLES / channel_count
                                              : (size_t)ceil(plan->block_ms * plan->rate / 1000);
    Session *session = NEW(Session, 1);
    *session = (Session){
        .lfp = lfp_new(plan->rate, channel_count, plan->mains_hz, rng),
        .rate = plan->rate,
        .channel_count = channel_count,
        .length = length,
        .earlier_trials = earlier,
        .block_rows = block_rows,
        .samples = NEW(int16_t, block_rows * channel_count),
        .cues = NEW(Cue, CUES_PER_TRIAL * count),
        .bursts = NEW(LfpBurst, CUES_PER_TRIAL * count + 1),
    };
    for (size_t i = 0; i < count; i++) {
        add_trial(session, plan, &trials[i], i, rng);
    }
    return session;
}

void session_free(Session *session) {
    lfp_free(session->lfp);
    free(session->samples);
    free(session->cues);
    free(session->bursts);
    free(session);
}

size_t session_length(const Session *session) {
    return session->length;
}

bool session_next(Session *session, Block *block, const Cue **cues, size_t *cue_count) {
    size_t start = session->position;
    size_t end = size_min(start + session->block_rows, session->length);
    size_t first_cue = session->next_cue;
    while (session->position < end) {
        size_t cue = session->next_cue;
        size_t cue_row = cue < session->cue_count
                             ? (size_t)(session->cues[cue].time * session->rate)
                             : session->length;
        size_t stop = size_min(cue_row, end);
        lfp_generate(session->lfp, session->bursts[cue], stop - session->position,
                     session->samples + (session->position - start) * session->channel_count);
        session->position = stop;
        session->next_cue += cue_row < end;
    }
    *block = (Block){
        .clock = 1, .start = (int64_t)start, .count = end - start, .samples = session->samples};
    *cues = session->cues + first_cue;
    *cue_count = session->next_cue - first_cue;
    return end > start;
}

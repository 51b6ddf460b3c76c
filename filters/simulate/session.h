/* The recording of one simulated session: its field potential and its event codes. */
#pragma once

#include "simulate/bandit.h"
#include "stream/signal.h"

typedef struct {
    double rate;
    int64_t channel_count;
    double mains_hz;
    double coupling; /* gamma after an outcome, in backgrounds, for each unit of the value of S+ */
    double choice_effect; /* the same, for a choice of S+ */
    double growth;        /* the same, for each thousand trials so far */
    double broadband;     /* the share of that burst that all frequencies get as well */
    double artefacts;     /* the probability of one in a trial */
    double block_ms;      /* NAN for blocks of a size that suits a pipe */
} RecordingPlan;

typedef enum { CODE_NONE, CODE_START, CODE_STIMULUS, CODE_PLUS, CODE_MINUS, CODE_REWARD } EventCode;

/* What happens at one moment. */
typedef struct {
    double time;
    EventCode code;
    size_t trials_decided; /* how many of the session's trials have their outcome by now */
} Cue;

typedef struct Session Session;

/* Released with signal_free. */
Signal session_signal(const RecordingPlan *plan);

/* `earlier` is the number of trials in the bird's earlier sessions. */
Session *session_new(const RecordingPlan *plan, const BanditTrial *trials, size_t count,
                     size_t earlier, gsl_rng *rng);
void session_free(Session *session);
size_t session_length(const Session *session);

/* Makes the next block, on clock 1, and gives the cues that fall in it. False at the end. Both stay
 * valid until the next call. */
bool session_next(Session *session, Block *block, const Cue **cues, size_t *cue_count);

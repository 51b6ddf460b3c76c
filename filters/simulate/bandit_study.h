/* Simulated birds in the pigeon task, session by session, as a stream or as files. */
#pragma once

#include "simulate/learner_plan.h"
#include "simulate/session.h"
#include "stream/stage.h"

typedef struct {
    int64_t seed;
    int64_t runs;
    int64_t trials;         /* in a run */
    int64_t session_trials; /* in a session */
    int64_t only_session;   /* from 1; 0 for all */
    BanditTask task;
    LearnerPlan learner;

    bool lfp;
    RecordingPlan recording;
    const char *file_stem; /* NULL for a stream */
    bool overwrite;
    bool realtime;
    double speed;
} BanditStudy;

/* Checks the options against each other. */
CHECKED bool bandit_study_prepare(BanditStudy *study, Stage *stage, Error *err);
CHECKED bool bandit_study_run(const BanditStudy *study, Stage *stage, Error *err);

/* Plays the part of the rig: puts simulated sessions on a stream, or saves them as its files. */
#pragma once

#include "simulate/session.h"
#include "stream/stage.h"

typedef struct {
    Stage *stage;
    Signal signal;       /* owned */
    double speed;        /* as a multiple of real time; 0 for as fast as possible */
    bool several_clocks; /* the tables need a clock column */
    int64_t clock;       /* of the latest session */
    Table events;
    Table decided;
} Recorder;

/* Offline, the trials go before their signal. Live, each follows its outcome. */
CHECKED bool recorder_stream(Recorder *recorder, Session *session, Table *trials, Error *err);
/* Writes STEM.nsX and STEM.csv. */
CHECKED bool recorder_save(Recorder *recorder, const char *stem, Session *session,
                           const Table *trials, Error *err);
void recorder_free(Recorder *recorder);

/* What the user asks of coupling. */
#pragma once

#include "epochs/bands.h"

typedef enum {
    MEASURE_COHERENCE,
    MEASURE_PLV,
    MEASURE_WPLI,
    MEASURE_ITC,
    MEASURE_PAC,
    MEASURE_COUNT
} CouplingMeasure;

/* What a result is taken over. */
typedef enum {
    OVER_SIGNAL, /* all the windows that tile the signal */
    OVER_TRIALS, /* the rows of a group */
    OVER_WINDOW, /* one window, which slides or belongs to a row */
} CouplingScope;

typedef struct {
    EpochSettings windows;
    BandSettings bands;
    bool method_given;
    Names measure_names;
    Names pairs;
    Names groups;
    bool per_trial;
    bool unmatched;
    Names phase_texts;
    Names amplitude_texts;
    int64_t surrogates;
    int64_t seed;

    /* Worked out by coupling_settings_complete. */
    bool measures[MEASURE_COUNT];
    CouplingScope scope;
    size_t phase_count; /* for pac: the bands that come first; the rest are for amplitude */
    Cell *centres;      /* of them all, in Hz */
} CouplingSettings;

const char *coupling_measure_name(CouplingMeasure measure);
/* Checks the options against each other, and fills in what follows from them. */
CHECKED bool coupling_settings_complete(CouplingSettings *settings, bool grouped, Error *err);

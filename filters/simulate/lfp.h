/* A synthetic field potential: 1/f background, slow drift, mains, and bursts on request. Its
 * samples depend on the seed alone, not on how many are asked for at a time. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

#define LFP_MICROVOLTS_PER_COUNT 0.25

typedef struct Lfp Lfp;

/* What is added to the background. All are 0 for none. */
typedef struct {
    double gamma;     /* power from 31 to 80 Hz, as a multiple of the background's there */
    double broadband; /* power at all frequencies, likewise */
    double artefact;  /* the same, but shared by all channels */
} LfpBurst;

/* Released with lfp_free. */
Lfp *lfp_new(double rate, size_t channel_count, double mains_hz, gsl_rng *rng);
void lfp_free(Lfp *lfp);

/* Writes the next `count` rows. A change of burst takes about 20 ms to come in. */
void lfp_generate(Lfp *lfp, LfpBurst burst, size_t count, int16_t *samples);

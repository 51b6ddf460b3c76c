/* Blackrock NEV files, as the NSx reader needs them. */
#pragma once

#include "formats/recording.h"

typedef struct {
    uint16_t id;
    double gain;      /* microvolts a count; 0 when unknown */
    const char *name; /* NULL when unknown */
    bool analog_input;
} Electrode;

typedef struct {
    Input *input;
    size_t stamp_size;  /* bytes */
    size_t packet_size; /* bytes */
    double tick_rate;   /* Hz */
    size_t electrode_count;
    Electrode *electrodes;
} Nev;

/* Reads the headers of the NEV beside an NSx. `nev->input` stays NULL when there is none. */
CHECKED bool nev_open_beside(Nev *nev, const Input *nsx, Error *err);
/* For a Nev that nev_open_beside has filled in. */
void nev_close(Nev *nev);

/* What the headers say of an electrode, which may be nothing. */
Electrode nev_electrode(const Nev *nev, uint32_t id);
/* Adds the digital events and comments to a recording, on the clocks that its catalogue has.
 * `zero` is the time stamp of its time 0. */
CHECKED bool nev_add_events(const Nev *nev, uint64_t zero, Recording *recording, Error *err);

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

/* How far the packets have come. Starts on clock 1. */
typedef struct {
    int64_t clock; /* as the NEV's own resets number them */
    double latest; /* seconds */
} NevCursor;

/* How far a packet may be out of order. */
#define NEV_DISORDER_SECONDS 0.1

/* NULL when there is no such file. */
const char *nev_path_beside(const Input *nsx);
/* For a Nev that has its input. */
CHECKED bool nev_read_headers(Nev *nev, Error *err);
/* Reads the headers of the NEV beside an NSx. `nev->input` stays NULL when there is none. */
CHECKED bool nev_open_beside(Nev *nev, const Input *nsx, Error *err);
/* For a Nev that nev_open_beside has filled in. */
void nev_close(Nev *nev);

/* What the headers say of an electrode, which may be nothing. */
Electrode nev_electrode(const Nev *nev, uint32_t id);
/* Reads the packet that the input has in hand. False if it is no event. */
bool nev_read_packet(const Nev *nev, NevCursor *cursor, uint64_t zero, Event *event);
/* Adds the digital events, comments and spikes to a recording, on the clocks that its catalogue
 * has. `zero` is the time stamp of its time 0. */
CHECKED bool nev_add_events(const Nev *nev, uint64_t zero, Recording *recording, Error *err);

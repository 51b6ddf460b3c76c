/* From a time stamp for each row to stretches at one even rate, by least squares. */
#pragma once

#include "formats/store.h"

/* Rows between two jumps, and sums over their stamps for a line through them. */
typedef struct {
    size_t first;
    size_t count;
    double origin; /* the first stamp */
    bool goes_back;
    /* x is a row's number in the piece, and y how late its stamp is for the nominal rate. */
    double n, x, y, xx, xy, yy;
} Piece;

typedef struct {
    double rate; /* nominal, in Hz */
    double period;
    double slack; /* how far, in seconds, a step may be from the nominal one */
    bool jittery;

    size_t count;
    size_t capacity;
    Piece *pieces;
    double latest;
} Timeline;

/* Stamps are `jittery` if a computer made them as the samples reached it. */
Timeline timeline_start(double rate, bool jittery);
/* Whether a stamp this many rows after the latest would start a new piece. */
bool timeline_jumps(const Timeline *timeline, size_t rows, double time);
/* Adds the stamp of the row that is `rows` after the latest; the first is 1 after nothing. Rows in
 * between are taken to be evenly spaced, so `rows` must be 1 at a jump. */
CHECKED bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err);
/* Gives a track its true rate, and its store the stretches. Warns about `input` if they fit badly.
 */
void timeline_apply(Timeline *timeline, Track *track, const Input *input);
void timeline_free(Timeline *timeline);

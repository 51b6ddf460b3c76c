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

/* Starts as {0}, with the first two members given. */
typedef struct {
    double rate;  /* nominal, in Hz */
    bool jittery; /* a computer made the stamps as samples reached it */

    size_t count;
    size_t capacity;
    Piece *pieces;
    double latest;
} Timeline;

/* Whether a stamp this many rows after the latest would start a new piece. */
bool timeline_jumps(const Timeline *timeline, size_t rows, double time);
/* Adds the stamp of the row that is `rows` after the latest; the first is 1 after nothing. Rows in
 * between are taken to be evenly spaced, so `rows` must be 1 at a jump. Fails after Ctrl-C. */
CHECKED bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err);
/* Gives a track its true rate, and its store the stretches. Warns about `input` if they fit badly.
 */
void timeline_apply(Timeline *timeline, Track *track, const Input *input);
void timeline_free(Timeline *timeline);

/* From a time stamp for each row to stretches at one even rate, by least squares. */
#pragma once

#include "formats/stamps.h"
#include "formats/store.h"
#include "stats/line_fit.h"

/* Rows between two jumps. */
typedef struct {
    size_t first;
    size_t count;
    double origin; /* the first stamp */
    bool goes_back;
    LineFit line; /* how late a stamp is for the nominal rate, against its row in the piece */
} Piece;

typedef struct {
    double rate; /* nominal, in Hz */
    StampRule rule;
    bool jittery;

    size_t count;
    size_t capacity;
    Piece *pieces;
    double latest;
    size_t group_count; /* stamps of the last piece that are not yet in its line... */
    double group_rows;  /* ...and the sums of their rows and lateness */
    double group_late;
    size_t doubt_count;
    double doubts[LASTING_STAMPS]; /* the stamps since that, which may be strays or start a piece */
} Timeline;

Timeline timeline_start(StampEstimate stamps);
/* Whether a stamp this many rows after the latest may start a new piece. */
bool timeline_jumps(const Timeline *timeline, size_t rows, double time);
/* Adds the stamp of the row that is `rows` after the latest; the first is 1 after nothing. Rows in
 * between are taken to be evenly spaced, so `rows` must be 1 at a jump. */
CHECKED bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err);
/* Gives a track its true rate, and its store the stretches. Warns about `input` if they fit badly.
 */
CHECKED bool timeline_apply(Timeline *timeline, Track *track, const Input *input, Error *err);
void timeline_free(Timeline *timeline);

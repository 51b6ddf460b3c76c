/* One signal on its way out of a source: chooses its channels, and cuts its samples into blocks. */
#pragma once

#include "formats/reader.h"

enum { BLOCK_BYTES = 256 << 10 };

typedef struct {
    Signal stored;  /* every channel, as the source has them */
    Stream *stream; /* the chosen channels; NULL when none is chosen */
    size_t *picks;  /* for each chosen channel, its place among the stored */
    size_t block_rows;

    Block run;       /* offered and still to go out */
    Extent extent;   /* where the run lies, when run.samples is NULL */
    bool must_pick;  /* the run's rows are stored rows, and those are not the chosen ones */
    const char *gap; /* the reason for a gap that is still to go out */
    unsigned char *read;
    unsigned char *picked;
} Track;

/* Adds a stored channel. Its name loses trailing dots and spaces, and a voltage becomes uV. */
void track_add_channel(Track *track, Channel channel);
/* How many of the stored channels `wanted` names; all of them when it is empty. */
size_t track_count_wanted(const Track *track, const Names *wanted);
/* Chooses the channels that the options name, of which there must be some, and catalogues them. */
void track_declare(Track *track, Reader *reader, const char *name);
void track_free(Track *track);

/* Fails if --channels names a channel that none of the tracks has. */
CHECKED bool tracks_have_wanted(const Track *tracks, size_t count, const Reader *reader,
                                Error *err);

/* The next samples start a stretch, after a gap unless they are the first. Until this is called,
 * they are on clock 1 from time 0. */
void track_begin_stretch(Track *track, int64_t clock, double origin, const char *reason);
/* The time of the next sample to go out. */
double track_time(const Track *track);

/* Each offers the next `count` rows, once the former have gone out. Memory is borrowed till then.
 */
void track_offer_chosen(Track *track, const void *rows, size_t count);
void track_offer_stored(Track *track, const void *rows, size_t count);
void track_offer_extent(Track *track, Extent stored_rows, size_t count);

/* The time just after the next block. */
double track_block_end(const Track *track);
/* The next GAP or SAMPLES frame, of a track that has rows on offer. */
CHECKED bool track_next(Track *track, Frame *frame, Error *err);

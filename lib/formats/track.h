/* One signal on its way out of a source: chooses its channels, and cuts its samples into blocks. */
#pragma once

#include "formats/channel_kind.h"
#include "formats/reader.h"

enum { BLOCK_BYTES = 256 << 10 };

typedef struct Store Store;

typedef struct {
    const char *name;        /* the source's own for this signal; NULL when it has none */
    Store *store;            /* the recording's; NULL when the format offers the rows itself */
    bool left_out;           /* by --stream */
    Signal stored;           /* every channel, as the source has them */
    ChannelKind *kinds;      /* of each of those; NULL in a saved stream */
    size_t filler_count;     /* the last so many of them are no channels, and never go out */
    const char *damage;      /* why it cannot be read; NULL when it can */
    Stream *stream;          /* the chosen channels; NULL when none is chosen */
    size_t *picks;           /* for each chosen channel, its place among the stored */
    size_t channel_capacity; /* of `stored` */
    size_t block_rows;
    Interval time; /* that is wanted */

    Block run;       /* offered and still to go out */
    Extent extent;   /* where the run lies, when run.samples is NULL */
    bool must_pick;  /* the run's rows are stored rows, and those are not the chosen ones */
    const char *gap; /* the reason for a gap that is still to go out */
    int64_t skipped; /* rows at the start of the stretch that did not go out */
    bool begun;      /* some rows have gone out */
    BadSpanList bad; /* of the latest block */
    unsigned char *read;
    unsigned char *picked;
} Track;

/* A count from a header or a product, kept within what a size can hold. 0 for NAN. */
static inline size_t rows_from_number(double rows) {
    return (size_t)fmin(fmax(rows, 0), 0x1p62);
}

/* Within these rates in Hz, every sample's time is finite. */
static inline bool rate_is_possible(double rate) {
    return rate >= 1e-6 && rate <= 1e9;
}

/* How many rows of a stretch are taken in its first seconds. */
size_t rows_before(double seconds, double rate);

/* Adds a stored channel. Its name loses trailing dots and spaces, and a voltage becomes uV. */
void track_add_channel(Track *track, Channel channel);
/* The same, where the source says what type of channel it is (channel_kind.h). */
void track_add_typed_channel(Track *track, Channel channel, const char *type);
/* Warns of a channel whose header gives it no scale, and returns it as one of counts. */
Channel channel_of_counts(const Input *input, const char *name);
bool unit_is_voltage(const char *unit);
/* Its own name, or one made from its rate. */
const char *track_own_name(const Track *track);
/* How many of the stored channels `wanted` names; all of them when it is empty. */
size_t track_count_wanted(const Track *track, const Names *wanted);
/* The same, of those that will be neural. */
size_t track_count_neural(const Track *track, const Names *wanted);
/* Chooses the channels that the options name, of which there must be some, and catalogues them. */
void track_declare(Track *track, Reader *reader, const char *name);
/* The same, with the channels given here. */
void track_declare_channels(Track *track, Reader *reader, const char *name, const Names *wanted);
void track_free(Track *track);

/* Fails if --channels names a channel that none of the tracks has. */
CHECKED bool tracks_have_wanted(const Track *tracks, size_t count, const Reader *reader,
                                Error *err);

/* The next samples start a stretch, after a gap unless they are the first. Until this is called,
 * they are on clock 1 from time 0. */
void track_begin_stretch(Track *track, int64_t clock, double origin, const char *reason);
/* The time of the next sample to go out. */
double track_time(const Track *track);

/* How many rows, from the next on, would be taken before this time if the stretch went on. */
size_t track_rows_before(const Track *track, double time);
/* Passes over the first rows of a stretch, instead of offering them. */
void track_skip(Track *track, size_t count);
/* Takes back the rows on offer that are not in the wanted time. It is due before each frame. */
void track_clip(Track *track);

/* Each offers the next `count` rows, once the former have gone out. Memory is borrowed till then.
 */
void track_offer_chosen(Track *track, const void *rows, size_t count);
void track_offer_stored(Track *track, const void *rows, size_t count);
void track_offer_extent(Track *track, Extent stored_rows, size_t count);

/* The time just after the next block. */
double track_block_end(const Track *track);
/* The next GAP or SAMPLES frame, of a track that has rows on offer. */
CHECKED bool track_next(Track *track, Frame *frame, Error *err);

#include "formats/timeline.h"

#include "base/memory.h"

Timeline timeline_start(double rate, bool jittery) {
    static const double jitter_seconds = 0.05;
    static const double jitter_periods = 1.5;
    const double slack = jittery ? fmax(jitter_seconds, jitter_periods / rate) : 0.5 / rate;
    return (Timeline){.rate = rate, .period = 1 / rate, .slack = slack, .jittery = jittery};
}

bool timeline_jumps(const Timeline *timeline, size_t rows, double time) {
    return timeline->count == 0 ||
           !(fabs((time - timeline->latest) - (double)rows * timeline->period) <= timeline->slack);
}

__attribute__((cold)) static bool add_piece(Timeline *timeline, double time, Error *err) {
    if (!isfinite(time)) {
        return FAIL(err, "a time stamp is not a number");
    }
    const Piece *last = timeline->count > 0 ? &timeline->pieces[timeline->count - 1] : NULL;
    const Piece piece = {.first = last != NULL ? last->first + last->count : 0,
                         .origin = time,
                         .goes_back = time < timeline->latest + timeline->period};
    RESERVE(timeline->pieces, timeline->capacity, timeline->count + 1);
    timeline->pieces[timeline->count++] = piece;
    return store_check_stretches(timeline->count, err);
}

bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err) {
    if (timeline_jumps(timeline, rows, time) && !add_piece(timeline, time, err)) {
        return false;
    }
    Piece *piece = &timeline->pieces[timeline->count - 1];
    piece->count += rows;
    const double x = (double)(piece->count - 1);
    const double y = (time - piece->origin) - x * timeline->period;
    piece->n++;
    piece->x += x;
    piece->y += y;
    piece->xx += x * x;
    piece->xy += x * y;
    piece->yy += y * y;
    timeline->latest = time;
    return true;
}

/* The sums of squares and products of a piece about its means. */
static Piece centred(const Piece *p) {
    return (Piece){.xx = p->xx - p->x * p->x / p->n,
                   .xy = p->xy - p->x * p->y / p->n,
                   .yy = p->yy - p->y * p->y / p->n};
}

/* By how many seconds the true period exceeds the nominal one, when every piece has its own
 * intercept and all share the slope. The nominal stands while it moves no row by half a period. */
static double common_excess(const Timeline *timeline) {
    Piece sums = {0};
    for (const Piece *p = timeline->pieces; p < timeline->pieces + timeline->count; p++) {
        sums.count = size_max(sums.count, p->count);
        sums.xx += centred(p).xx;
        sums.xy += centred(p).xy;
    }
    const double periods = sums.xx > 0 ? sums.xy / sums.xx * timeline->rate : 0;
    return fabs(periods) * (double)sums.count > 0.5 && periods > -1 ? periods / timeline->rate : 0;
}

/* A piece's own, if it is long enough to tell, and ends up off the line of `common`. */
static double own_excess(const Timeline *timeline, const Piece *piece, double common) {
    static const double least_seconds = 10;
    const double rows = (double)piece->count;
    if (!timeline->jittery || rows < fmax(least_seconds * timeline->rate, 2)) {
        return common;
    }
    const double own = centred(piece).xy / centred(piece).xx;
    return fabs(own - common) * rows > timeline->slack && own * timeline->rate > -0.5 ? own
                                                                                      : common;
}

static Interval fitted_time(const Timeline *timeline, const Piece *piece, double excess) {
    const double origin = piece->origin + (piece->y - excess * piece->x) / piece->n;
    return (Interval){origin, origin + (double)piece->count * (timeline->period + excess)};
}

static void absorb(const Timeline *timeline, Piece *piece, const Piece *next) {
    const double dx = (double)piece->count;
    const double dy = (next->origin - piece->origin) - dx / timeline->rate;
    piece->xx += next->xx + dx * (2 * next->x + next->n * dx);
    piece->xy += next->xy + dx * next->y + dy * (next->x + next->n * dx);
    piece->yy += next->yy + dy * (2 * next->y + next->n * dy);
    piece->x += next->x + next->n * dx;
    piece->y += next->y + next->n * dy;
    piece->n += next->n;
    piece->count += next->count;
}

/* Samples that were held up on their way are followed by others that are on time again, whereas a
 * loss leaves all later ones late. So a jump that does not last is undone. */
static void join_passing_jumps(Timeline *timeline) {
    static const double reset_seconds = 10;
    const double excess = common_excess(timeline);
    Piece *last = timeline->pieces;
    for (size_t i = 1; i < timeline->count; i++) {
        *++last = timeline->pieces[i];
        for (; last > timeline->pieces; last--) {
            const double late = fitted_time(timeline, last, excess).from -
                                fitted_time(timeline, last - 1, excess).to;
            last->goes_back = late < -reset_seconds;
            if (late > timeline->slack || last->goes_back) {
                break;
            }
            absorb(timeline, last - 1, last);
        }
    }
    timeline->count = (size_t)(last - timeline->pieces) + 1;
}

/* A signal has one rate. Where a piece was slower than that, it is cut as often as is needed to
 * keep its rows near their own line. */
static void add_stretches(const Timeline *timeline, const Piece *piece, double excess,
                          Track *track) {
    const double period = timeline->period + excess;
    const double lag = period - 1 / track->stored.rate; /* a row */
    const size_t step = size_max(1, rows_from_number(timeline->slack / fmax(lag, 0)));
    const double origin = fitted_time(timeline, piece, excess).from;
    for (size_t row = 0; row < piece->count; row += step) {
        const bool reset = row == 0 && piece->goes_back;
        const double due = piece->first == 0 || reset ? -INFINITY : track_extent_in_time(track).to;
        store_add_stretch(track->store, size_min(step, piece->count - row),
                          fmax(origin + (double)row * period, due), reset);
    }
}

void timeline_apply(Timeline *timeline, Track *track, const Input *input) {
    if (timeline->count == 0) {
        return;
    }
    if (timeline->jittery) {
        join_passing_jumps(timeline);
    }
    const Piece *end = timeline->pieces + timeline->count;
    const double common = common_excess(timeline);
    double least = common;
    for (const Piece *piece = timeline->pieces; piece < end; piece++) {
        least = fmin(least, own_excess(timeline, piece, common));
    }
    track->stored.rate = timeline->rate / (1 + least * timeline->rate);
    double stray = 0;
    for (const Piece *piece = timeline->pieces; piece < end; piece++) {
        const double excess = own_excess(timeline, piece, common);
        const Piece sums = centred(piece);
        stray = fmax(stray, (sums.yy - excess * (2 * sums.xy - excess * sums.xx)) / piece->n);
        add_stretches(timeline, piece, excess, track);
    }
    if (sqrt(stray) > timeline->slack) {
        input_warn(input, "the time stamps of %s stray from an even rate by %.2g s (rms)",
                   track_own_name(track), sqrt(stray));
    }
}

void timeline_free(Timeline *timeline) {
    free(timeline->pieces);
}

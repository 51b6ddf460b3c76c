#include "formats/timeline.h"

#include "base/memory.h"

/* How far, in seconds, a step between stamps may be from the nominal one. */
static double slack(const Timeline *timeline) {
    static const double jitter_seconds = 0.05;
    static const double jitter_periods = 1.5;
    return timeline->jittery ? fmax(jitter_seconds, jitter_periods / timeline->rate)
                             : 0.5 / timeline->rate;
}

bool timeline_jumps(const Timeline *timeline, size_t rows, double time) {
    return timeline->count == 0 ||
           !(fabs((time - timeline->latest) - (double)rows / timeline->rate) <= slack(timeline));
}

bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err) {
    if (timeline_jumps(timeline, rows, time)) {
        if (!isfinite(time)) {
            return FAIL(err, "a time stamp is not a number");
        }
        const Piece *last = timeline->count > 0 ? &timeline->pieces[timeline->count - 1] : NULL;
        const Piece piece = {.first = last != NULL ? last->first + last->count : 0,
                             .origin = time,
                             .goes_back = time < timeline->latest + 1 / timeline->rate};
        if (!store_check_stretches(timeline->count + 1, err)) {
            return false;
        }
        RESERVE(timeline->pieces, timeline->capacity, timeline->count + 1);
        timeline->pieces[timeline->count++] = piece;
    }
    Piece *piece = &timeline->pieces[timeline->count - 1];
    piece->count += rows;
    const double x = (double)(piece->count - 1);
    const double y = (time - piece->origin) - x / timeline->rate;
    piece->n++;
    piece->x += x;
    piece->y += y;
    piece->xx += x * x;
    piece->xy += x * y;
    piece->yy += y * y;
    timeline->latest = time;
    return true;
}

typedef struct {
    double excess; /* of the true period over the nominal, in seconds */
    double stray;  /* root mean square distance of the stamps from their lines */
} Fit;

/* Every piece has its own intercept, and all share the slope. */
static Fit fit_pieces(const Timeline *timeline) {
    Piece sums = {0};
    for (const Piece *p = timeline->pieces; p < timeline->pieces + timeline->count; p++) {
        sums.n += p->n;
        sums.count = size_max(sums.count, p->count);
        sums.xx += p->xx - p->x * p->x / p->n;
        sums.xy += p->xy - p->x * p->y / p->n;
        sums.yy += p->yy - p->y * p->y / p->n;
    }
    const double excess = sums.xx > 0 ? sums.xy / sums.xx : 0;
    /* The nominal rate is kept while it moves no sample by half a period. */
    const double drift = fabs(excess) * timeline->rate * (double)sums.count;
    const bool sane = excess * timeline->rate > -1;
    return (Fit){drift > 0.5 && sane ? excess : 0,
                 sqrt(fmax(0, sums.yy - excess * sums.xy) / sums.n)};
}

static Interval fitted_time(const Timeline *timeline, const Piece *piece, double excess) {
    const double origin = piece->origin + (piece->y - excess * piece->x) / piece->n;
    return (Interval){origin, origin + (double)piece->count * (1 / timeline->rate + excess)};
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
    const double excess = fit_pieces(timeline).excess;
    Piece *last = timeline->pieces;
    for (size_t i = 1; i < timeline->count; i++) {
        *++last = timeline->pieces[i];
        for (; last > timeline->pieces; last--) {
            const double late = fitted_time(timeline, last, excess).from -
                                fitted_time(timeline, last - 1, excess).to;
            last->goes_back = late < -reset_seconds;
            if (late > slack(timeline) || last->goes_back) {
                break;
            }
            absorb(timeline, last - 1, last);
        }
    }
    timeline->count = (size_t)(last - timeline->pieces) + 1;
}

void timeline_apply(Timeline *timeline, Track *track, const Input *input) {
    if (timeline->count == 0) {
        return;
    }
    if (timeline->jittery) {
        join_passing_jumps(timeline);
    }
    const Fit fit = fit_pieces(timeline);
    const double rate = timeline->rate / (1 + fit.excess * timeline->rate);
    track->stored.rate = rate;
    double due = -INFINITY;
    for (const Piece *p = timeline->pieces; p < timeline->pieces + timeline->count; p++) {
        const double origin = fitted_time(timeline, p, fit.excess).from;
        due = p->goes_back ? origin : fmax(origin, due);
        store_add_stretch(track->store, p->count, due, p->goes_back);
        due += (double)p->count / rate;
    }
    if (fit.stray > slack(timeline)) {
        input_warn(input, "the time stamps of %s stray from an even %g Hz by %.2g s (rms)",
                   track->name != NULL ? track->name : "its samples", rate, fit.stray);
    }
}

void timeline_free(Timeline *timeline) {
    free(timeline->pieces);
}

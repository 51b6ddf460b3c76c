#include "formats/timeline.h"

#include "base/memory.h"

/* Jittering stamps are split at every step that is off, and the lines through the pieces are then
 * compared. Those tell a gap from jitter more finely than one stamp can. */
Timeline timeline_start(StampEstimate stamps) {
    static const double line_seconds = 0.05;
    const double slack = fmax(line_seconds, 1.5 / stamps.rate);
    return (Timeline){.rate = stamps.rate,
                      .rule = stamps.jittery ? (StampRule){1 / stamps.rate, slack, slack}
                                             : stamps_of_recorder(stamps.rate, stamps.rounding),
                      .jittery = stamps.jittery};
}

static double lateness(const Timeline *timeline, size_t rows, double time) {
    return (time - timeline->latest) - (double)rows * timeline->rule.period;
}

bool timeline_jumps(const Timeline *timeline, size_t rows, double time) {
    return timeline->count == 0 || timeline->doubt_count > 0 ||
           !stamp_is_on_time(&timeline->rule, lateness(timeline, rows, time));
}

static void fit_group(Timeline *timeline) {
    const double count = (double)timeline->group_count;
    if (count > 0) {
        line_fit_add_weighted(&timeline->pieces[timeline->count - 1].line,
                              timeline->group_rows / count, timeline->group_late / count, count);
    }
    timeline->group_count = 0;
    timeline->group_rows = timeline->group_late = 0;
}

/* The line goes through the means of groups of stamps, each a small share of the piece so far. That
 * is much quicker than through every stamp, and as good. */
static inline void extend_piece(Timeline *timeline, size_t rows, double time) {
    enum { LEAST_GROUPS = 256 };
    Piece *piece = &timeline->pieces[timeline->count - 1];
    piece->count += rows;
    const double row = (double)(piece->count - 1);
    timeline->group_rows += row;
    timeline->group_late += (time - piece->origin) - row * timeline->rule.period;
    timeline->latest = time;
    if (++timeline->group_count * rows > piece->count / LEAST_GROUPS) {
        fit_group(timeline);
    }
}

/* Takes a stamp at its word, however far off it is. */
static bool accept(Timeline *timeline, double time, Error *err) {
    if (!isfinite(time)) {
        return FAIL(err, "a time stamp is not a number");
    }
    const StampStep step =
        timeline->count > 0 ? stamp_step(&timeline->rule, lateness(timeline, 1, time)) : STEP_PAUSE;
    if (step != STEP_EVEN) {
        fit_group(timeline);
        const Piece *last = timeline->count > 0 ? &timeline->pieces[timeline->count - 1] : NULL;
        const Piece piece = {.first = last != NULL ? last->first + last->count : 0,
                             .origin = time,
                             .goes_back = step == STEP_RESET};
        RESERVE(timeline->pieces, timeline->capacity, timeline->count + 1);
        timeline->pieces[timeline->count++] = piece;
    }
    extend_piece(timeline, 1, time);
    return store_check_stretches(timeline->count, err);
}

/* Decides on the doubtful stamps, as far as those after them allow. */
__attribute__((cold)) static bool settle_doubts(Timeline *timeline, bool last, Error *err) {
    const StampRule *rule = &timeline->rule;
    double *doubts = timeline->doubts;
    while (timeline->doubt_count > 0) {
        const bool begun = timeline->count > 0;
        const double due = timeline->latest + rule->period;
        const bool on_time = begun && stamp_is_on_time(rule, doubts[0] - due);
        if (begun && !on_time && stamp_is_stray(rule, due, doubts, timeline->doubt_count)) {
            timeline->pieces[timeline->count - 1].count++;
            timeline->latest = due;
        } else if (begun && !on_time && !last && timeline->doubt_count < LASTING_STAMPS) {
            return true;
        } else if (!accept(timeline, doubts[0], err)) {
            return false;
        }
        memmove(doubts, doubts + 1, --timeline->doubt_count * sizeof *doubts);
    }
    return true;
}

bool timeline_add(Timeline *timeline, size_t rows, double time, Error *err) {
    if (timeline_jumps(timeline, rows, time)) {
        timeline->doubts[timeline->doubt_count++] = time;
        return settle_doubts(timeline, false, err);
    }
    extend_piece(timeline, rows, time);
    return true;
}

/* By how many seconds the true period exceeds the nominal one, when every piece has its own
 * intercept and all share the slope. The nominal stands while it moves no row by half a period. */
static double common_excess(const Timeline *timeline) {
    LineFit pooled = {0};
    size_t longest = 0;
    for (const Piece *p = timeline->pieces; p < timeline->pieces + timeline->count; p++) {
        longest = size_max(longest, p->count);
        pooled.xx += p->line.xx;
        pooled.xy += p->line.xy;
    }
    const double periods = line_fit_slope(&pooled) * timeline->rate;
    return fabs(periods) * (double)longest > 0.5 && periods > -1 ? periods / timeline->rate : 0;
}

/* A piece's own, if it is long enough to tell, and ends up off the line of `common`. */
static double own_excess(const Timeline *timeline, const Piece *piece, double common) {
    static const double least_seconds = 10;
    const double rows = (double)piece->count;
    if (!timeline->jittery || rows < fmax(least_seconds * timeline->rate, 2)) {
        return common;
    }
    const double own = line_fit_slope(&piece->line);
    return fabs(own - common) * rows > timeline->rule.slack && own * timeline->rate > -0.5 ? own
                                                                                           : common;
}

static Interval fitted_time(const Timeline *timeline, const Piece *piece, double excess) {
    static const double negligible = 1e-3; /* of a period; a first stamp of 0 stays 0 */
    const double shift = piece->line.y_mean - excess * piece->line.x_mean;
    const double origin = piece->origin + (fabs(shift) * timeline->rate < negligible ? 0 : shift);
    return (Interval){origin, origin + (double)piece->count * (timeline->rule.period + excess)};
}

static void absorb(const Timeline *timeline, Piece *piece, const Piece *next) {
    LineFit moved = next->line;
    moved.x_mean += (double)piece->count;
    moved.y_mean += (next->origin - piece->origin) - (double)piece->count / timeline->rate;
    line_fit_merge(&piece->line, &moved);
    piece->count += next->count;
}

/* Samples that were held up on their way are followed by others that are on time again, whereas a
 * loss leaves all later ones late. So a jump that does not last is undone. */
static void join_passing_jumps(Timeline *timeline) {
    static const double reset_seconds = 10;
    const StampRule rule = {timeline->rule.period, timeline->rule.slack, reset_seconds};
    const double excess = common_excess(timeline);
    Piece *last = timeline->pieces;
    for (size_t i = 1; i < timeline->count; i++) {
        *++last = timeline->pieces[i];
        for (; last > timeline->pieces; last--) {
            const double late = fitted_time(timeline, last, excess).from -
                                fitted_time(timeline, last - 1, excess).to;
            last->goes_back = stamp_step(&rule, late) == STEP_RESET;
            if (stamp_step(&rule, late) != STEP_EVEN) {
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
    const double period = timeline->rule.period + excess;
    const double lag = period - 1 / track->stored.rate; /* a row */
    const size_t step = size_max(1, rows_from_number(timeline->rule.slack / fmax(lag, 0)));
    const double origin = fitted_time(timeline, piece, excess).from;
    for (size_t row = 0; row < piece->count; row += step) {
        const bool reset = row == 0 && piece->goes_back;
        const double due = piece->first == 0 || reset ? -INFINITY : track_extent_in_time(track).to;
        store_add_stretch(track->store, size_min(step, piece->count - row),
                          fmax(origin + (double)row * period, due), reset);
    }
}

bool timeline_apply(Timeline *timeline, Track *track, const Input *input, Error *err) {
    if (!settle_doubts(timeline, true, err)) {
        return false;
    }
    if (timeline->count == 0) {
        return true;
    }
    fit_group(timeline);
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
        const LineFit *line = &piece->line;
        stray =
            fmax(stray, (line->yy - excess * (2 * line->xy - excess * line->xx)) / line->weight);
        add_stretches(timeline, piece, excess, track);
    }
    if (sqrt(stray) > timeline->rule.slack) {
        input_warn(input, "the time stamps of %s stray from an even rate by %.2g s (rms)",
                   track_own_name(track), sqrt(stray));
    }
    return true;
}

void timeline_free(Timeline *timeline) {
    free(timeline->pieces);
}

#include "formats/xdf/clock.h"

#include "base/memory.h"
#include "stats/line_fit.h"

void sender_clock_add(SenderClock *clock, XdfOffset offset) {
    if (isfinite(offset.time) && isfinite(offset.offset)) {
        RESERVE(clock->offsets, clock->capacity, clock->count + 1);
        clock->offsets[clock->count++] = offset;
    }
}

/* Huber's line, by reweighted least squares: a measurement that a busy network delayed counts for
 * less the further off it is. */
static TimeMap fit_line(const XdfOffset *offsets, size_t count) {
    enum { ROUNDS = 50 };
    static const double usual_error = 1e-4; /* seconds */
    LineFit line = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const LineFit former = line;
        line = (LineFit){0};
        for (size_t i = 0; i < count; i++) {
            const double time = offsets[i].time - offsets[0].time;
            const double offset = offsets[i].offset - offsets[0].offset;
            const double error = round > 0 ? fabs(offset - line_fit_at(&former, time)) : 0;
            line_fit_add_weighted(&line, time, offset, usual_error / fmax(error, usual_error));
        }
    }
    return (TimeMap){offsets[0].time, offsets[0].time + offsets[0].offset + line_fit_at(&line, 0),
                     1 + line_fit_slope(&line)};
}

/* A restart moves the offset for good, so one that comes back at once was only a bad measurement.
 */
static bool restarts_at(const SenderClock *clock, size_t index) {
    static const double jump_seconds = 1;
    const XdfOffset *at = &clock->offsets[index];
    const XdfOffset *next = index + 1 < clock->count ? at + 1 : at;
    const XdfOffset *earlier = index > 1 ? at - 2 : at - 1;
    return fabs(at->offset - at[-1].offset) > jump_seconds &&
           fabs(next->offset - at[-1].offset) > jump_seconds &&
           fabs(at->offset - earlier->offset) > jump_seconds;
}

void sender_clock_fit(SenderClock *clock) {
    size_t capacity = 0;
    for (size_t first = 0, end = 1; first < clock->count; first = end++) {
        while (end < clock->count && !restarts_at(clock, end)) {
            end++;
        }
        RESERVE(clock->eras, capacity, clock->era_count + 1);
        clock->eras[clock->era_count++] = (ClockEra){clock->offsets[first], clock->offsets[end - 1],
                                                     fit_line(&clock->offsets[first], end - first)};
    }
}

/* A sample between the measurements of two eras belongs to the one that it is nearer to. */
double sender_clock_convert(SenderClock *clock, off_t position, double stamp) {
    if (clock->era_count == 0) {
        return stamp;
    }
    const ClockEra *era = &clock->eras[clock->era];
    while (clock->era + 1 < clock->era_count && position > era->last.position &&
           (position > era[1].last.position ||
            fabs(stamp - era[1].first.time) < fabs(stamp - era->last.time))) {
        era = &clock->eras[++clock->era];
    }
    return time_map(era->map, stamp);
}

void sender_clock_free(SenderClock *clock) {
    free(clock->offsets);
    free(clock->eras);
}

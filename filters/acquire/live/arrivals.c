#include "acquire/live/arrivals.h"

#include "base/memory.h"
#include "base/scalar.h"

/* No clock is this far out, so data that seem to be were not sent as they were recorded. */
static const double MOST_DRIFT = 0.01;

/* arrival = time + from.delay + slope * (time - from.time) */
typedef struct {
    Arrival from;
    double slope;
} DelayLine;

static double arrival_time(Arrival arrival) {
    return arrival.time + arrival.delay;
}

static double slope_between(Arrival a, Arrival b) {
    return (b.delay - a.delay) / (b.time - a.time);
}

static void add_to_hull(ClockArrivals *clock, Arrival arrival) {
    const Arrival *hull = clock->hull;
    if (clock->count > 0 && arrival.time <= hull[clock->count - 1].time) {
        return;
    }
    while (clock->count > 1 && slope_between(hull[clock->count - 2], arrival) <=
                                   slope_between(hull[clock->count - 2], hull[clock->count - 1])) {
        clock->count--;
    }
    RESERVE(clock->hull, clock->capacity, clock->count + 1);
    clock->hull[clock->count++] = arrival;
    clock->seen++;
}

void arrivals_add(Arrivals *arrivals, Mark mark, double now) {
    const int64_t latest = arrivals->count > 0 ? arrivals->clocks[arrivals->count - 1].clock : 0;
    if (!isfinite(mark.time) || mark.clock < latest || mark.clock < 1) {
        return;
    }
    if (mark.clock > latest) {
        RESIZE(arrivals->clocks, arrivals->count + 1);
        arrivals->clocks[arrivals->count++] = (ClockArrivals){.clock = mark.clock};
    }
    add_to_hull(&arrivals->clocks[arrivals->count - 1], (Arrival){mark.time, now - mark.time});
}

void arrivals_free(Arrivals *arrivals) {
    for (size_t i = 0; i < arrivals->count; i++) {
        free(arrivals->clocks[i].hull);
    }
    free(arrivals->clocks);
    *arrivals = (Arrivals){0};
}

static Interval arrival_span(const ClockArrivals *clock) {
    return (Interval){arrival_time(clock->hull[0]), arrival_time(clock->hull[clock->count - 1])};
}

/* The edge half way through by arrival, not by source time: a backlog that is replayed at the start
 * can be most of the recording, but takes little of the run. The slope is NAN if it makes no sense.
 */
static DelayLine line_of(const ClockArrivals *clock) {
    const Interval span = arrival_span(clock);
    for (size_t i = 1; i < clock->count; i++) {
        if (arrival_time(clock->hull[i]) >= (span.from + span.to) / 2) {
            const double slope = slope_between(clock->hull[i - 1], clock->hull[i]);
            return (DelayLine){clock->hull[i - 1], fabs(slope) <= MOST_DRIFT ? slope : NAN};
        }
    }
    return (DelayLine){clock->hull[0], NAN};
}

static const ClockArrivals *longest_alongside(const Arrivals *arrivals, Interval span) {
    const ClockArrivals *best = arrivals->clocks;
    double longest = -INFINITY;
    for (size_t i = 0; i < arrivals->count; i++) {
        const Interval other = arrival_span(&arrivals->clocks[i]);
        const double overlap = fmin(span.to, other.to) - fmax(span.from, other.from);
        best = overlap > longest ? &arrivals->clocks[i] : best;
        longest = fmax(longest, overlap);
    }
    return best;
}

static void add_row(Table *table, const ClockArrivals *clock, const ClockArrivals *reference,
                    const char *reference_name) {
    const DelayLine own = line_of(clock);
    const DelayLine other = line_of(reference);
    const double first = clock->hull[0].time;
    const double arrival = first + own.from.delay + own.slope * (first - own.from.time);
    const double there = other.from.time + (arrival - arrival_time(other.from)) / (1 + other.slope);
    const bool same = clock == reference;
    const double offset = same ? 0 : there - first;
    const double drift = same ? 0 : (own.slope - other.slope) / (1 + other.slope);
    const Cell row[] = {(Cell)clock->clock,
                        isnan(offset) ? CELL_MISSING : offset,
                        isnan(drift) ? CELL_MISSING : drift * 1e6,
                        first,
                        clock->hull[clock->count - 1].time,
                        cell_of_text(reference_name),
                        (Cell)reference->clock,
                        (Cell)clock->seen,
                        cell_label(isnan(offset) ? "not_real_time" : "ok")};
    table_add_row(table, row);
}

void arrivals_tabulate(const Arrivals *arrivals, const Arrivals *reference,
                       const char *reference_name, Table *table) {
    static const char *const columns[][2] = {
        {CLOCK_COLUMN, ""},      {"offset", "s"},     {"drift_ppm", "ppm"},
        {"first_pulse", "s"},    {"last_pulse", "s"}, {"reference", ""},
        {"reference_clock", ""}, {"n_arrivals", ""},  {"status", ""},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        table_add_column(table, columns[i][0], columns[i][1]);
    }
    for (size_t i = 0; i < arrivals->count; i++) {
        const ClockArrivals *clock = &arrivals->clocks[i];
        add_row(table, clock, longest_alongside(reference, arrival_span(clock)), reference_name);
    }
}

#include "align/clock_line.h"

#include <math.h>

/* The prior standard deviation of the drift. Quartz clocks are within about 100 ppm. */
static const double DRIFT_SPREAD = 500e-6;

void clock_line_add(ClockLine *line, double time, double other_time) {
    double offset = other_time - time;
    double time_step = time - line->mean_time;
    double share = 1 / (double)++line->count;
    line->mean_time += time_step * share;
    line->mean_offset += (offset - line->mean_offset) * share;
    line->time_squares += time_step * (time - line->mean_time);
    line->products += time_step * (offset - line->mean_offset);
}

double clock_line_drift(const ClockLine *line) {
    return line->time_squares > 0 ? line->products / line->time_squares : 0;
}

double clock_line_offset(const ClockLine *line, double time) {
    return line->mean_offset + clock_line_drift(line) * (time - line->mean_time);
}

/* Ridge regression, taking the tolerance as two standard deviations of a pulse's jitter. */
Expectation clock_line_expect(const ClockLine *line, double time, double tolerance) {
    double prior = tolerance / 2 / DRIFT_SPREAD;
    double squares = line->time_squares + prior * prior;
    double distance = time - line->mean_time;
    return (Expectation){time + line->mean_offset + line->products / squares * distance,
                         tolerance * (1 + fabs(distance) / sqrt(squares))};
}

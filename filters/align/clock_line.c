#include "align/clock_line.h"

#include <math.h>

/* The prior standard deviation of the drift. Quartz clocks are within about 100 ppm. */
static const double DRIFT_SPREAD = 500e-6;

void clock_line_add(ClockLine *line, double time, double other_time) {
    line_fit_add(line, time, other_time - time);
}

/* Ridge regression, taking the tolerance as two standard deviations of a pulse's jitter. */
Expectation clock_line_expect(const ClockLine *line, double time, double tolerance) {
    double prior = tolerance / 2 / DRIFT_SPREAD;
    double squares = line->xx + prior * prior;
    double distance = time - line->x_mean;
    return (Expectation){time + line->y_mean + line->xy / squares * distance,
                         tolerance * (1 + fabs(distance) / sqrt(squares))};
}

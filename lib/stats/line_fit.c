#include "stats/line_fit.h"

#include <math.h>

/* West's update of weighted means and sums of products. */
void line_fit_add_weighted(LineFit *line, double x, double y, double weight) {
    const double x_step = x - line->x_mean;
    const double y_step = y - line->y_mean;
    line->count++;
    line->weight += weight;
    const double share = weight / line->weight;
    line->x_mean += x_step * share;
    line->y_mean += y_step * share;
    line->xx += weight * x_step * (x - line->x_mean);
    line->xy += weight * x_step * (y - line->y_mean);
    line->yy += weight * y_step * (y - line->y_mean);
}

void line_fit_add(LineFit *line, double x, double y) {
    line_fit_add_weighted(line, x, y, 1);
}

void line_fit_merge(LineFit *line, const LineFit *more) {
    line_fit_add_weighted(line, more->x_mean, more->y_mean, more->weight);
    line->count += more->count - 1;
    line->xx += more->xx;
    line->xy += more->xy;
    line->yy += more->yy;
}

double line_fit_slope(const LineFit *line) {
    return line->xx > 0 ? line->xy / line->xx : 0;
}

double line_fit_at(const LineFit *line, double x) {
    return line->y_mean + line_fit_slope(line) * (x - line->x_mean);
}

double line_fit_slope_error(const LineFit *line) {
    const double residual = fmax(0, line->yy - line_fit_slope(line) * line->xy);
    return line->count > 2 ? sqrt(residual / (double)(line->count - 2) / line->xx) : NAN;
}

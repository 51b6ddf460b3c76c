#include "stats/moments.h"

Moments moments_of(const double *values, size_t count) {
    Moments moments = {0};
    for (size_t i = 0; i < count; i++) {
        moments_add(&moments, values[i]);
    }
    return moments;
}

double moments_mean(const Moments *moments) {
    if (moments->count == 0) {
        return NAN;
    }
    /* Rounding must not move the mean of equal values off their value. */
    return moments->min == moments->max ? moments->min : moments->sum / (double)moments->count;
}

double moments_variance(const Moments *moments) {
    if (moments->count < 2) {
        return NAN;
    }
    double count = (double)moments->count;
    double squares =
        moments->squared_deviations - moments->deviations * moments->deviations / count;
    return squares < 0 ? 0 : squares / (count - 1);
}

double moments_sem(const Moments *moments) {
    return sqrt(moments_variance(moments) / (double)moments->count);
}

#include "stream/clock_offset.h"

#include <math.h>

/* Seconds a second. Quartz clocks are within about 100 ppm of true, and NTP slews by up to 500. */
static const double MOST_DRIFT = 1e-3;

/* A message can be late but never early. The least difference may creep up, to follow drift. */
double clock_offset_add(ClockOffset *offset, double sent, double received) {
    const double crept = offset->least + MOST_DRIFT * fabs(received - offset->noted);
    offset->least = offset->noted == 0 ? received - sent : fmin(received - sent, crept);
    offset->noted = received;
    return offset->least;
}

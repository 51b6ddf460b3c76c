#include "align/pulses.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>

void pulses_add(Pulses *pulses, double time) {
    if (!isfinite(time) || (pulses->count > 0 && pulses->times[pulses->count - 1] == time)) {
        return;
    }
    RESERVE(pulses->times, pulses->capacity, pulses->count + 1);
    pulses->times[pulses->count++] = time;
}

void pulses_sort(Pulses *pulses) {
    size_t count = pulses->count;
    size_t ordered = 1;
    while (ordered < count && pulses->times[ordered - 1] < pulses->times[ordered]) {
        ordered++;
    }
    if (ordered >= count) {
        return;
    }
    qsort(pulses->times, count, sizeof *pulses->times, compare_doubles);
    pulses->count = 0;
    for (size_t i = 0; i < count; i++) {
        pulses_add(pulses, pulses->times[i]);
    }
}

void pulses_free(Pulses *pulses) {
    free(pulses->times);
    *pulses = (Pulses){0};
}

size_t pulses_nearest(const Pulses *pulses, size_t near, double time) {
    const double *times = pulses->times;
    size_t last = pulses->count - 1;
    size_t low = near;
    size_t high = near;
    for (size_t stride = 1; low > 0 && times[low] > time; stride *= 2) {
        high = low;
        low -= size_min(stride, low);
    }
    for (size_t stride = 1; high < last && times[high] < time; stride *= 2) {
        low = high;
        high = size_min(high + stride, last);
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(times[middle] < time ? &low : &high) = middle;
    }
    return time - times[low] <= times[high] - time ? low : high;
}

#include "epochs/readings.h"

#include "base/memory.h"

#include <string.h>

const char *epoch_status_name(EpochStatus status) {
    static const char *const names[EPOCH_STATUS_COUNT] = {
        [EPOCH_OK] = "ok",
        [EPOCH_FLAT] = "flat",
        [EPOCH_NEAR_EVENT] = "near_event",
        [EPOCH_UNSETTLED] = "unsettled",
        [EPOCH_BAD_SAMPLES] = "bad_samples",
        [EPOCH_HELD] = "held",
        [EPOCH_INVALID] = "invalid",
        [EPOCH_EDGE] = "edge",
        [EPOCH_GAP] = "gap",
        [EPOCH_OUTSIDE] = "outside_recording",
        [EPOCH_LATE] = "too_late",
        [EPOCH_NO_CLOCK] = "ambiguous_clock",
        [EPOCH_NO_TIME] = "no_time",
    };
    return names[status];
}

EpochStatus epoch_status_commonest(const size_t counts[EPOCH_STATUS_COUNT]) {
    EpochStatus commonest = EPOCH_OK;
    for (EpochStatus status = 0; status < EPOCH_STATUS_COUNT; status++) {
        commonest = counts[status] > counts[commonest] ? status : commonest;
    }
    return commonest;
}

size_t readings_size(const Readings *readings) {
    return sizeof *readings + readings->value_count * sizeof(float) + readings->status_count;
}

Readings *readings_new(size_t value_count, size_t status_count) {
    Readings heading = {.value_count = value_count, .status_count = status_count};
    Readings *readings = memory_new(1, readings_size(&heading));
    *readings = heading;
    return readings;
}

void readings_mark(Readings *readings, size_t first, size_t count, EpochStatus status) {
    memset((uint8_t *)(readings->values + readings->value_count) + first, (int)status, count);
    readings->seen |= 1U << status;
}

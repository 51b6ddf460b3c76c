/* What was measured in some windows, with a reason wherever there is no value. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where several apply, the last is reported. */
typedef enum {
    EPOCH_OK,
    EPOCH_FLAT,
    EPOCH_NEAR_EVENT,
    EPOCH_UNSETTLED,
    EPOCH_BAD_SAMPLES,
    EPOCH_HELD,
    EPOCH_INVALID,
    EPOCH_EDGE,
    EPOCH_GAP,
    EPOCH_OUTSIDE,
    EPOCH_LATE,
    EPOCH_NO_CLOCK,
    EPOCH_NO_TIME,
    EPOCH_STATUS_COUNT,
} EpochStatus;

/* Bit s stands for status s. */
typedef unsigned StatusSet;

/* One allocation, whose layout is the measure's own. The statuses follow the values. */
typedef struct {
    size_t value_count;
    size_t status_count;
    StatusSet seen;
    _Alignas(8) float values[];
} Readings;

const char *epoch_status_name(EpochStatus status);

static inline EpochStatus epoch_status_worst(EpochStatus a, EpochStatus b) {
    return a > b ? a : b;
}

/* Given how often each occurred. EPOCH_OK if none did. */
EpochStatus epoch_status_commonest(const size_t counts[EPOCH_STATUS_COUNT]);

/* Every value is zero, and every status EPOCH_OK. Released with free(). */
Readings *readings_new(size_t value_count, size_t status_count);
size_t readings_size(const Readings *readings);
/* Sets `count` statuses, from `first` on. */
void readings_mark(Readings *readings, size_t first, size_t count, EpochStatus status);

static inline EpochStatus readings_status(const Readings *readings, size_t index) {
    return ((const uint8_t *)(readings->values + readings->value_count))[index];
}

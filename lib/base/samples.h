/* How samples are stored: little-endian, a row of channels after another, at any address. */
#pragma once

#include <stddef.h>

typedef enum { SAMPLE_INT16, SAMPLE_INT32, SAMPLE_FLOAT32, SAMPLE_FLOAT64 } SampleType;

size_t sample_size(SampleType type);
/* "int16", "int32", "float32" or "float64". */
const char *sample_type_name(SampleType type);

/* Copies the `chosen` channels out of rows of `channel_count` values, which are `size` bytes each.
 */
void samples_gather(const void *rows, size_t row_count, size_t channel_count, size_t size,
                    const size_t *chosen, size_t chosen_count, void *to);
/* Converts `count` stored values, without gain or offset. */
void samples_to_doubles(SampleType type, const void *samples, size_t count, double *values);

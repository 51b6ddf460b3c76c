#include "stream/signal.h"

#include "base/memory.h"

#include <string.h>

size_t signal_row_size(const Signal *signal) {
    return signal->channel_count * sample_size(signal->type);
}

double block_time(const Block *block, const Signal *signal, size_t row) {
    return block->origin + (double)(block->start + (int64_t)row) / signal->rate;
}

void block_values(const Block *block, const Signal *signal, double *values) {
    samples_to_doubles(signal->type, block->samples, block->count * signal->channel_count, values);
    for (size_t row = 0; row < block->count; row++) {
        for (size_t c = 0; c < signal->channel_count; c++, values++) {
            *values = *values * signal->channels[c].gain + signal->channels[c].offset;
        }
    }
}

void bad_spans_add_all(BadSpanList *list, const Block *block, int64_t shift) {
    for (size_t i = 0; i < block->bad.count; i++) {
        BadSpan span = bad_span_within(block->bad.items[i], block->start, block_end(block));
        span.first += shift;
        span.end += shift;
        bad_spans_add(list, span);
    }
}

Signal signal_copy(const Signal *signal) {
    Signal copy = *signal;
    copy.channels = NEW(Channel, signal->channel_count);
    memcpy(copy.channels, signal->channels, signal->channel_count * sizeof *copy.channels);
    return copy;
}

void signal_free(Signal *signal) {
    free(signal->channels);
    *signal = (Signal){0};
}

#include "formats/interleaved.h"

bool interleaved_advance(Recording *recording, Error *err) {
    Input *input = recording->reader.input;
    Track *track = &recording->tracks[0];
    const size_t row_size = signal_row_size(&track->stored);
    size_t spare;
    if (input->regular) {
        const size_t size = (size_t)(input->size - input->position);
        track_offer_extent(track, input_extent(input, input->position), size / row_size);
        spare = size % row_size;
        recording->ended = true;
    } else {
        /* Without --block, samples go on as soon as they come. */
        const bool prompt = isnan(recording->reader.options.block_ms);
        const size_t step = prompt ? 1 : track->block_rows;
        if (!input_fill(input, step * row_size, err)) {
            return false;
        }
        size_t count = input->count / row_size;
        count -= input->ended ? 0 : count % step;
        track_offer_stored(track, input->bytes, count);
        input_consume(input, count * row_size);
        spare = input->count;
        recording->ended = input->ended;
    }
    if (recording->ended && spare > 0) {
        input_warn(input, "it ends with %zu bytes of a row of %zu, which are left out", spare,
                   row_size);
    }
    return true;
}

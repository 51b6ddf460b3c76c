/* Bare samples with no header, which the options describe. */
#include "base/limits.h"
#include "formats/decoder.h"
#include "formats/interleaved.h"

static bool open_raw(Reader *reader, const char *address, Error *err) {
    (void)address;
    const ReadOptions *options = &reader->options;
    const Names *names = &options->columns;
    const size_t count = names->count > 0 ? names->count : (size_t)options->channel_count;
    if (isnan(options->rate) || count == 0 || count > MAX_CHANNELS ||
        (options->channel_count > 0 && count != (size_t)options->channel_count)) {
        return FAIL_USAGE(err, "--raw needs --rate, and either --channel-count or --columns");
    }
    const bool counts = isnan(options->gain) &&
                        (options->raw_type == SAMPLE_INT16 || options->raw_type == SAMPLE_INT32);
    Recording *recording = recording_init(reader);
    recording->advance = interleaved_advance;
    Track *track = recording_add_track(recording, options->rate, options->raw_type);
    for (size_t i = 0; i < count; i++) {
        track_add_channel(track, (Channel){.name = names->count > 0 ? names->items[i] : "",
                                           .unit = counts ? "counts" : "uV",
                                           .gain = isnan(options->gain) ? 1 : options->gain});
    }
    return recording_start(recording, err);
}

/* Text after the first source is a table that goes with the samples. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return options->raw && (options->first || !text_recognise(head, size));
}

const Format raw_format = {.recognise = recognise, .size = sizeof(Recording), .open = open_raw};

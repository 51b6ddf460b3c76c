#include "formats/raw.h"

#include "base/limits.h"
#include "formats/decoder.h"
#include "formats/interleaved.h"

size_t raw_channel_count(const ReadOptions *options) {
    return options->columns.count > 0 ? options->columns.count : (size_t)options->channel_count;
}

Track *raw_add_track(Recording *recording, SampleType type, bool whole, size_t channel_count) {
    const ReadOptions *options = &recording->reader.options;
    const Names *names = &options->columns;
    const bool counts = isnan(options->gain) && whole;
    Track *track = recording_add_track(recording, options->rate, type);
    for (size_t i = 0; i < channel_count; i++) {
        track_add_channel(track, (Channel){.name = names->count > 0 ? names->items[i] : "",
                                           .unit = counts ? "counts" : "uV",
                                           .gain = isnan(options->gain) ? 1 : options->gain});
    }
    return track;
}

static bool open_raw(Reader *reader, const char *address, Error *err) {
    (void)address;
    const ReadOptions *options = &reader->options;
    const size_t count = raw_channel_count(options);
    if (isnan(options->rate) || count == 0 || count > MAX_CHANNELS ||
        (options->channel_count > 0 && count != (size_t)options->channel_count)) {
        return FAIL_USAGE(err, "--raw needs --rate, and either --channel-count or --columns");
    }
    Recording *recording = recording_init(reader);
    recording->advance = interleaved_advance;
    const SampleType type = options->raw_type;
    raw_add_track(recording, type, type == SAMPLE_INT16 || type == SAMPLE_INT32, count);
    return recording_start(recording, err);
}

/* Text after the first source is a table that goes with the samples. */
static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    return options->raw && (options->first || !text_recognise(head, size));
}

const Format raw_format = {
    .name = "bare samples",
    .recognise = recognise,
    .follows = true,
    .is_binary = true,
    .size = sizeof(Recording),
    .open = open_raw,
};

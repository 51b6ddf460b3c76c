#include "formats/track.h"

#include "base/limits.h"
#include "base/memory.h"

#include <strings.h>

/* NAN for a unit that is not a voltage. */
static double microvolts_in(const char *unit) {
    static const struct {
        const char *unit;
        double microvolts;
    } voltages[] = {{"nV", 1e-3},
                    {"uV", 1},
                    {"\u00b5V", 1},
                    {"\u03bcV", 1},
                    {"microV", 1},
                    {"microvolts", 1},
                    {"mV", 1e3},
                    {"millivolts", 1e3},
                    {"volts", 1e6},
                    {"V", 1e6},
                    {"volt", 1e6},
                    /* The micro sign, from a writer that ignores its format's encoding. */
                    {"\u00c2\u00b5V", 1},
                    {"\ufffdV", 1}};
    for (size_t i = 0; i < COUNT_OF(voltages); i++) {
        if (strcasecmp(unit, voltages[i].unit) == 0) {
            return voltages[i].microvolts;
        }
    }
    return NAN;
}

bool unit_is_voltage(const char *unit) {
    return !isnan(microvolts_in(unit));
}

Channel channel_of_counts(const Input *input, const char *name) {
    input_warn(input, "'%s' has no sound range or gain, so its values are counts", name);
    return (Channel){.name = name, .unit = "counts", .gain = 1};
}

static const char *tidy_name(const char *name) {
    size_t size = strlen(name);
    while (size > 0 && (name[size - 1] == '.' || name[size - 1] == ' ')) {
        size--;
    }
    return intern_bytes(name, size);
}

void track_add_typed_channel(Track *track, Channel channel, const char *type) {
    Signal *stored = &track->stored;
    const double scale = microvolts_in(channel.unit);
    if (!isnan(scale)) {
        channel.unit = "uV";
        channel.gain *= scale;
        channel.offset *= scale;
    }
    channel.unit = intern(channel.unit);
    channel.name = tidy_name(channel.name);
    if (channel.name[0] == '\0') {
        channel.name = intern_format("ch%zu", stored->channel_count + 1);
    }
    RESERVE(stored->channels, track->channel_capacity, stored->channel_count + 1);
    RESIZE(track->kinds, track->channel_capacity);
    track->kinds[stored->channel_count] = channel_kind(&channel, type);
    stored->channels[stored->channel_count++] = channel;
}

void track_add_channel(Track *track, Channel channel) {
    track_add_typed_channel(track, channel, "");
}

/* By the exact name or, failing that, in any letter case. */
static bool find_channel(const Signal *signal, const char *wanted, size_t *index) {
    const char *name = tidy_name(wanted);
    bool found = false;
    for (size_t i = 0; i < signal->channel_count; i++) {
        const char *known = signal->channels[i].name;
        if (known == name || (!found && strcasecmp(known, name) == 0)) {
            *index = i;
            found = true;
        }
    }
    return found;
}

/* Fills `picks`, which has room for every stored channel, and returns their number. */
static size_t pick(const Track *track, const Names *wanted, size_t *picks) {
    const Signal *stored = &track->stored;
    size_t count = 0;
    for (; wanted->count == 0 && count < stored->channel_count - track->filler_count; count++) {
        picks[count] = count;
    }
    OWNED bool *taken = NEW(bool, stored->channel_count);
    for (size_t i = 0, index; i < wanted->count; i++) {
        if (find_channel(stored, wanted->items[i], &index) && !taken[index]) {
            taken[index] = true;
            picks[count++] = index;
        }
    }
    return count;
}

const char *track_own_name(const Track *track) {
    return track->name != NULL ? track->name : intern_format("signal_%gHz", track->stored.rate);
}

size_t track_count_wanted(const Track *track, const Names *wanted) {
    if (track->left_out) {
        return 0;
    }
    OWNED size_t *picks = NEW(size_t, track->stored.channel_count);
    return pick(track, wanted, picks);
}

size_t track_count_neural(const Track *track, const Names *wanted) {
    size_t count = track_count_wanted(track, wanted);
    for (size_t i = count; wanted->count == 0 && i > 0; i--) {
        count -= track->stored.channels[i - 1].auxiliary;
    }
    return count;
}

static size_t rows_in_block(const Signal *stored, double block_ms) {
    const bool asked = !isnan(block_ms);
    const size_t most = (asked ? MAX_FRAME_BYTES / 2 : BLOCK_BYTES) / signal_row_size(stored);
    const double rows = round(stored->rate * (asked ? block_ms / 1000 : 1));
    return (size_t)fmax(1, fmin(rows, (double)most));
}

void track_declare(Track *track, Reader *reader, const char *name) {
    track_declare_channels(track, reader, name, &reader->options.channels);
}

void track_declare_channels(Track *track, Reader *reader, const char *name, const Names *wanted) {
    track->stream = catalogue_add_signal(&reader->catalogue, name, &track->stored);
    track->picks = NEW(size_t, track->stored.channel_count);
    Signal *chosen = &track->stream->signal;
    chosen->channel_count = pick(track, wanted, track->picks);
    for (size_t i = 0; i < chosen->channel_count; i++) {
        chosen->channels[i] = track->stored.channels[track->picks[i]];
        chosen->channels[i].auxiliary &= wanted->count == 0;
    }
    track->block_rows = rows_in_block(&track->stored, reader->options.block_ms);
    track->stream->own_name = track->name;
    track->time = selection_time(&reader->options.selection);
    track->run.clock = 1;
}

void track_free(Track *track) {
    signal_free(&track->stored);
    bad_spans_free(&track->bad);
    free(track->kinds);
    free(track->picks);
    free(track->read);
    free(track->picked);
}

static const char *all_channel_names(const Track *tracks, size_t count) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0;
             !tracks[t].left_out && i < tracks[t].stored.channel_count - tracks[t].filler_count;
             i++) {
            names_add(&names, tracks[t].stored.channels[i].name);
        }
    }
    return names_join(&names);
}

bool tracks_have_wanted(const Track *tracks, size_t count, const Reader *reader, Error *err) {
    const Names *wanted = &reader->options.channels;
    for (size_t i = 0; i < wanted->count; i++) {
        bool found = false;
        for (size_t t = 0, index; t < count && !found; t++) {
            found =
                !tracks[t].left_out && find_channel(&tracks[t].stored, wanted->items[i], &index);
        }
        if (!found) {
            return FAIL(err, "%s has no channel '%s'; its channels are: %s", reader->name,
                        wanted->items[i], all_channel_names(tracks, count));
        }
    }
    return true;
}

void track_begin_stretch(Track *track, int64_t clock, double origin, const char *reason) {
    if (track->begun) {
        track->gap = reason;
    }
    track->skipped = 0;
    track->run = (Block){.clock = clock, .origin = origin};
}

double track_time(const Track *track) {
    return block_time(&track->run, &track->stored, 0);
}

size_t rows_before(double seconds, double rate) {
    static const double rounding = 1e-4; /* of a period, so that a sample's own time selects it */
    return rows_from_number(ceil(seconds * rate - rounding));
}

size_t track_rows_before(const Track *track, double time) {
    const size_t rows = rows_before(time - track->run.origin, track->stored.rate);
    return rows - size_min(rows, (size_t)track->run.start);
}

void track_skip(Track *track, size_t count) {
    track->run.start += (int64_t)count;
    track->skipped += (int64_t)count;
}

static void consume(Track *track, size_t count) {
    Block *run = &track->run;
    const Signal *offered = track->must_pick ? &track->stored : &track->stream->signal;
    const size_t size = count * signal_row_size(offered);
    run->start += (int64_t)count;
    run->count -= count;
    if (run->samples != NULL) {
        run->samples = (const unsigned char *)run->samples + size;
    } else {
        track->extent.offset += (off_t)size;
    }
}

void track_clip(Track *track) {
    const Interval time = track->time;
    const size_t early = size_min(track->run.count, track_rows_before(track, time.from));
    consume(track, early);
    track->skipped += (int64_t)early;
    if (track_rows_before(track, time.to) == 0) {
        consume(track, track->run.count);
    }
}

void track_offer_chosen(Track *track, const void *rows, size_t count) {
    track->run.samples = rows;
    track->run.count = count;
    track->must_pick = false;
}

void track_offer_stored(Track *track, const void *rows, size_t count) {
    track_offer_chosen(track, rows, count);
    const size_t chosen = track->stream->signal.channel_count;
    track->must_pick = chosen < track->stored.channel_count;
    for (size_t i = 0; i < chosen; i++) {
        track->must_pick |= track->picks[i] != i;
    }
}

void track_offer_extent(Track *track, Extent stored_rows, size_t count) {
    track_offer_stored(track, NULL, count);
    track->extent = stored_rows;
}

static size_t next_block_rows(const Track *track) {
    return size_min(size_min(track->run.count, track->block_rows),
                    track_rows_before(track, track->time.to));
}

double track_block_end(const Track *track) {
    return block_time(&track->run, &track->stored, next_block_rows(track));
}

static bool keep_chosen(Track *track, Frame *frame, Error *err) {
    Block *block = &frame->block;
    if (block->samples == NULL) {
        const size_t size = block->count * signal_row_size(&track->stored);
        block->samples = RESIZE(track->read, size);
        if (!extent_read(frame->extent, track->read, size, err)) {
            return false;
        }
    }
    RESIZE(track->picked, block->count * signal_row_size(frame->signal));
    samples_gather(block->samples, block->count, track->stored.channel_count,
                   sample_size(track->stored.type), track->picks, frame->signal->channel_count,
                   track->picked);
    block->samples = track->picked;
    return true;
}

/* The run's spans, for the channels and row numbers that go out. */
static BadSpans chosen_bad_spans(Track *track) {
    const BadSpans spans = bad_spans_select(&track->bad, track->run.bad, track->picks,
                                            track->stream->signal.channel_count);
    for (size_t i = 0; i < spans.count; i++) {
        track->bad.items[i].first -= track->skipped;
        track->bad.items[i].end -= track->skipped;
    }
    return spans;
}

bool track_next(Track *track, Frame *frame, Error *err) {
    if (track->gap != NULL) {
        *frame = stream_frame(track->stream, FRAME_GAP);
        frame->text = track->gap;
        track->gap = NULL;
        return true;
    }
    *frame = stream_frame(track->stream, FRAME_SAMPLES);
    frame->block = track->run;
    frame->block.origin += (double)track->skipped / track->stored.rate;
    frame->block.start -= track->skipped;
    frame->block.count = next_block_rows(track);
    frame->block.bad = chosen_bad_spans(track);
    frame->extent = track->extent;
    track->begun = true;
    consume(track, frame->block.count);
    return !track->must_pick || keep_chosen(track, frame, err);
}

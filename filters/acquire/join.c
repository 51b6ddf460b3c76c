#include "acquire/join.h"

#include "base/limits.h"
#include "base/path.h"
#include "formats/recording.h"
#include "formats/side_by_side.h"
#include "formats/stamps.h"

/* At least this much of a bare file is read at a time, in whole seconds as the blocks are. */
enum { READ_ROWS = 4096 };

typedef struct {
    Reader *reader;
    const Signal *signal;
    size_t first_channel; /* among those of the whole */
    Block block;          /* what is left of its latest; empty at its end */
    Extent extent;        /* of that, when it has no samples in memory */
    const char *gap;      /* the reason for one before that block */
    bool ended;
    unsigned char *read;
} JoinedFile;

typedef struct {
    Recording recording;
    size_t count;
    JoinedFile *files;
    Dictionary events; /* those that have been added, with... */
    size_t *owners;    /* ...the file that first had each */
    size_t owner_capacity;
    bool begun;
    size_t capacity;
    unsigned char *rows;
    BadSpanList bad;
} JoinedRecording;

/* The files of one recording often have the same events each. */
static void add_events(JoinedRecording *join, size_t file, const Table *table) {
    for (size_t row = 0; row < table->row_count; row++) {
        const Cell key[] = {
            table_cell_or(table, "time", row, NAN), table_cell_or(table, "label", row, NAN),
            table_cell_or(table, "duration", row, 0), table_cell_or(table, "source", row, NAN),
            table_cell_or(table, CLOCK_COLUMN, row, 1)};
        const size_t known = join->events.count;
        const size_t number = dictionary_add(&join->events, key, sizeof key);
        RESERVE(join->owners, join->owner_capacity, number + 1);
        join->owners[number] = number == known ? file : join->owners[number];
        if (join->owners[number] == file) {
            events_add(&join->recording.events,
                       (Event){.time = key[0],
                               .label = key[1],
                               .duration = key[2],
                               .source = cell_name(key[3]),
                               .clock = (int64_t)rows_from_number(key[4])});
        }
    }
}

static bool next_block(JoinedRecording *join, size_t index, Error *err) {
    JoinedFile *file = &join->files[index];
    while (file->block.count == 0 && !file->ended) {
        Frame frame;
        if (!file->reader->next(file->reader, &frame, err)) {
            return false;
        }
        file->ended = frame.kind == FRAME_CLOSE;
        const bool own = frame.stream == intern("signal");
        if (own && frame.kind == FRAME_SAMPLES) {
            file->block = frame.block;
            file->extent = frame.extent;
        } else if (own && frame.kind == FRAME_GAP) {
            file->gap = intern(frame.text);
        } else if (frame.kind == FRAME_ROWS && frame.stream == intern("events")) {
            add_events(join, index, frame.table);
        }
    }
    return true;
}

static bool check_together(const JoinedRecording *join, const JoinedFile *file, Error *err) {
    const JoinedFile *first = join->files;
    if (file->ended != first->ended) {
        const JoinedFile *longer = file->ended ? first : file;
        return FAIL(err,
                    "%s ends at %.10g s, and %s goes on; to join them, cut both there with --to",
                    (file->ended ? file : first)->reader->name,
                    block_time(&longer->block, longer->signal, 0), longer->reader->name);
    }
    const StampRule rule = stamps_of_packets(first->signal->rate);
    const double times[] = {block_time(&first->block, first->signal, 0),
                            block_time(&file->block, file->signal, 0)};
    return file->ended ||
           (file->block.clock == first->block.clock &&
            stamp_is_on_time(&rule, times[1] - times[0])) ||
           FAIL(err,
                "%s has a sample at %.10g s where %s has one at %.10g s, so they cannot be joined",
                file->reader->name, times[1], first->reader->name, times[0]);
}

static void take_bad_spans(JoinedRecording *join, const JoinedFile *file) {
    const int64_t shift = join->recording.tracks->run.start - file->block.start;
    for (size_t i = 0; i < file->block.bad.count; i++) {
        const BadSpan span = file->block.bad.items[i];
        for (size_t c = 0; c < file->signal->channel_count; c++) {
            if (span.channel == EVERY_CHANNEL || (size_t)span.channel == c) {
                bad_spans_add(&join->bad,
                              (BadSpan){span.first + shift, span.end + shift,
                                        (int32_t)(file->first_channel + c), span.reason});
            }
        }
    }
}

static bool take_rows(JoinedRecording *join, JoinedFile *file, size_t count, SignalPart *part,
                      Error *err) {
    Block *block = &file->block;
    const size_t row_size = signal_row_size(file->signal);
    if (block->samples == NULL) {
        block->samples = RESIZE(file->read, block->count * row_size);
        if (!extent_read(file->extent, file->read, block->count * row_size, err)) {
            return false;
        }
    }
    *part = (SignalPart){file->signal, block->samples};
    take_bad_spans(join, file);
    block->samples = part->rows + count * row_size;
    block->start += (int64_t)count;
    block->count -= count;
    return true;
}

static bool advance(Recording *recording, Error *err) {
    JoinedRecording *join = (JoinedRecording *)recording;
    Track *track = recording->tracks;
    size_t count = track_rows_in_step(track, BLOCK_BYTES);
    const char *gap = NULL;
    for (size_t i = 0; i < join->count; i++) {
        JoinedFile *file = &join->files[i];
        if (!next_block(join, i, err) || !check_together(join, file, err)) {
            return false;
        }
        count = size_min(count, file->block.count);
        gap = gap != NULL ? gap : file->gap;
        file->gap = NULL;
    }
    const JoinedFile *first = join->files;
    recording->reader.progress = first->reader->progress;
    recording->ended = first->ended;
    if (recording->ended) {
        return true;
    }
    if (gap != NULL || !join->begun) {
        track_begin_stretch(track, first->block.clock, block_time(&first->block, first->signal, 0),
                            gap);
        join->begun = true;
    }
    RESERVE(join->rows, join->capacity, count * signal_row_size(&track->stored));
    join->bad.count = 0;
    OWNED SignalPart *parts = NEW(SignalPart, join->count);
    for (size_t i = 0; i < join->count; i++) {
        if (!take_rows(join, &join->files[i], count, &parts[i], err)) {
            return false;
        }
    }
    rows_join(&track->stored, parts, join->count, count, join->rows);
    track_offer_stored(track, join->rows, count);
    track->run.bad = bad_spans_merged(&join->bad);
    return true;
}

static void release(Recording *recording) {
    JoinedRecording *join = (JoinedRecording *)recording;
    for (size_t i = 0; i < join->count; i++) {
        reader_close(join->files[i].reader);
        free(join->files[i].read);
    }
    dictionary_free(&join->events);
    bad_spans_free(&join->bad);
    free(join->files);
    free(join->owners);
    free(join->rows);
}

static bool admit(JoinedRecording *join, JoinedFile *file, Error *err) {
    Reader *whole = &join->recording.reader;
    const Catalogue *own = &file->reader->catalogue;
    const Stream *stream = catalogue_find(own, "signal");
    if (stream == NULL || !stream->is_signal) {
        return FAIL(err, "%s has no signal to join, or is a stream that must first be saved",
                    file->reader->name);
    }
    file->signal = &stream->signal;
    if (file->signal->rate != join->files->signal->rate) {
        return FAIL(err, "%s is at %.10g Hz and %s at %.10g Hz, so they cannot be joined",
                    file->reader->name, file->signal->rate, whole->name, join->files->signal->rate);
    }
    for (size_t i = 0; i < own->count; i++) {
        const bool events = own->streams[i]->name == intern("events");
        join->recording.has_events |= events;
        if (own->streams[i] != stream && !events) {
            warn_once("%s: --join leaves out its %s", file->reader->name, own->streams[i]->name);
        }
    }
    for (size_t i = 0; i < own->span_count; i++) {
        catalogue_cover(&whole->catalogue, own->spans[i].clock, own->spans[i].time);
    }
    opening_inherit(&whole->opening, &file->reader->opening);
    return true;
}

static bool is_in_another(const JoinedRecording *join, const JoinedFile *file, const char *name) {
    for (const JoinedFile *other = join->files; other < join->files + join->count; other++) {
        for (size_t c = 0; other != file && c < other->signal->channel_count; c++) {
            if (other->signal->channels[c].name == name) {
                return true;
            }
        }
    }
    return false;
}

/* A channel whose own name does not tell it from another file's is named after its file. */
static const char *name_of(const JoinedRecording *join, const JoinedFile *file, size_t channel) {
    const char *name = file->signal->channels[channel].name;
    if (name != intern_format("ch%zu", channel + 1) && !is_in_another(join, file, name)) {
        return name;
    }
    const char *last = path_last(file->reader->name);
    const char *dot = strrchr(last, '.');
    const char *stem = dot != NULL ? intern_bytes(last, (size_t)(dot - last)) : last;
    return file->signal->channel_count > 1 ? intern_format("%s_%s", stem, name) : stem;
}

static bool add_track(JoinedRecording *join, Error *err) {
    const Names *given = &join->recording.reader.options.columns;
    Track *track =
        recording_add_track(&join->recording, join->files->signal->rate, join->files->signal->type);
    Signal *stored = &track->stored;
    for (JoinedFile *file = join->files; file < join->files + join->count; file++) {
        file->first_channel = stored->channel_count;
        stored->type = sample_type_for_both(stored->type, file->signal->type);
        if (stored->channel_count + file->signal->channel_count > MAX_CHANNELS) {
            return FAIL(err, "the files together have over %d channels", MAX_CHANNELS);
        }
        for (size_t c = 0; c < file->signal->channel_count; c++) {
            Channel channel = file->signal->channels[c];
            channel.name = stored->channel_count < given->count
                               ? given->items[stored->channel_count]
                               : name_of(join, file, c);
            track_add_channel(track, channel);
        }
    }
    return given->count == 0 || given->count == stored->channel_count ||
           FAIL_USAGE(err, "the files have %zu channels, and --columns names %zu",
                      stored->channel_count, given->count);
}

ReadOptions join_member_options(const ReadOptions *options) {
    ReadOptions own = *options;
    own.channels = own.columns = (Names){0};
    own.block_ms = own.rate < READ_ROWS ? 1000 * ceil(READ_ROWS / own.rate) : NAN;
    own.channel_count = own.raw && own.channel_count == 0 ? 1 : own.channel_count;
    return own;
}

Reader *join_open(Reader *const *readers, size_t count, const ReadOptions *options, Error *err) {
    Reader *reader = reader_new(sizeof(JoinedRecording), readers[0]->name, options);
    reader->options.selection.streams = (Names){0};
    JoinedRecording *join = (JoinedRecording *)reader;
    Recording *recording = recording_init(reader);
    recording->advance = advance;
    recording->release = release;
    join->count = count;
    join->files = NEW(JoinedFile, count);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        join->files[i].reader = readers[i];
        ok = ok && admit(join, &join->files[i], err);
    }
    if (!ok || !add_track(join, err) || !recording_start(recording, err)) {
        reader_close(reader);
        return NULL;
    }
    return reader;
}

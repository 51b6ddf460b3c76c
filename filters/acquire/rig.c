#include "acquire/rig.h"

#include "acquire/append.h"
#include "acquire/join.h"
#include "acquire/order.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/table_signal.h"
#include "table/event_time.h"

#include <float.h>

/* Later files are closed after the first look and opened again in their turn. */
enum { MOST_KEPT_OPEN = 8 };

typedef struct {
    const char *address;
    Reader *reader;  /* NULL while it is closed */
    bool is_table;   /* as opposed to a recording */
    bool is_derived; /* a table of that kind which has no trials, such as sorted spikes */
    bool reopens;    /* it is a file, and so can be closed */
    size_t session;
} RigSource;

typedef struct {
    Reader reader;
    size_t part_count;
    RigSource *parts; /* in the order given */
    size_t session_count;
    Names signal_columns; /* of the first sampled table */
    Appender appender;

    RigSource **order; /* of reading: each session's tables, and then its recording */
    size_t position;
    RigSource *current;
    RigSource *recording; /* of the current session */
    SourceSession setting;
    bool *in_stretch; /* for each stream: it is a signal, and has had samples since its last gap */
    size_t queue_count;
    Frame *queue; /* what goes out before the current part's frames */
} Rig;

static bool has_columns(const Table *table, const Names *names) {
    for (size_t i = 0; i < names->count; i++) {
        if (!table_has(table, names->items[i], NULL)) {
            return false;
        }
    }
    return names->count == table->column_count;
}

/* --rate is for the first source, and for later tables that have its columns. A table that gives
 * its own rate is a signal anywhere. */
static bool is_sampled(Rig *rig, const Reader *reader) {
    if (!table_is_signal(reader)) {
        return false;
    }
    if (isnan(rig->reader.options.rate)) {
        return true;
    }
    const Table *table = &reader->catalogue.streams[0]->table;
    for (size_t i = 0; reader->options.first && i < table->column_count; i++) {
        names_add(&rig->signal_columns, table->columns[i].name);
    }
    return has_columns(table, &rig->signal_columns);
}

static bool open_part(Rig *rig, RigSource *part, Error *err) {
    if (part->reader != NULL) {
        return true;
    }
    ReadOptions options = rig->reader.options;
    options.first = part == rig->parts;
    options.alone = rig->part_count == 1 && !options.concat;
    part->reader = reader_open(part->address, &options, err);
    if (part->reader == NULL) {
        return false;
    }
    const Input *input = part->reader->input;
    part->reopens = input != NULL && input->reopens;
    if (is_sampled(rig, part->reader)) {
        part->reader = table_signal_open(part->reader, err);
    }
    return part->reader != NULL;
}

static void close_part(RigSource *part) {
    reader_close(part->reader);
    part->reader = NULL;
}

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path_last(path), '.');
    return dot != NULL ? dot : "";
}

/* Under --join, a table holds samples if it is of the first one's kind and width, and has no times
 * of events. */
static bool holds_channels(const Reader *reader, size_t *width) {
    if (!table_is_signal(reader) || !reader->options.first) {
        return false;
    }
    const Table *table = &reader->catalogue.streams[0]->table;
    bool timed = false;
    for (size_t i = 0; i < table->column_count; i++) {
        timed |= time_kind(table->columns[i].name) == TIME_OF_EVENT;
    }
    *width = *width > 0 || timed ? *width : table->column_count;
    return !timed && table->column_count == *width;
}

static bool open_for_join(Rig *rig, RigSource *part, size_t *width, Error *err) {
    ReadOptions options = join_member_options(&rig->reader.options);
    options.first = strcmp(extension_of(part->address), extension_of(rig->parts->address)) == 0;
    part->reader = reader_open(part->address, &options, err);
    if (part->reader != NULL && holds_channels(part->reader, width)) {
        part->reader = table_signal_open(part->reader, err);
    }
    return part->reader != NULL;
}

/* Makes one part of all the recordings, and puts it first. */
static bool join_parts(Rig *rig, Error *err) {
    if (rig->reader.options.concat || rig->reader.options.follow) {
        return FAIL_USAGE(
            err, "--join cannot go with --concat or --follow; save each joined session first");
    }
    for (size_t i = 0, width = 0; i < rig->part_count; i++) {
        if (!open_for_join(rig, &rig->parts[i], &width, err)) {
            return false;
        }
    }
    OWNED Reader **recordings = NEW(Reader *, rig->part_count);
    size_t count = 0;
    size_t tables = 0;
    for (size_t i = 0; i < rig->part_count; i++) {
        const RigSource part = rig->parts[i];
        if (part.reader->is_table || part.reader->is_results || part.reader->take_clock != NULL) {
            rig->parts[tables++] = part;
        } else {
            recordings[count++] = part.reader;
        }
    }
    rig->part_count = tables;
    Reader *joined = count > 0 ? join_open(recordings, count, &rig->reader.options, err) : NULL;
    if (joined == NULL) {
        return count == 0 && FAIL_USAGE(err, "--join needs signals; --rate makes a table one");
    }
    memmove(rig->parts + 1, rig->parts, rig->part_count++ * sizeof *rig->parts);
    rig->parts[0] = (RigSource){.address = joined->name, .reader = joined};
    return true;
}

/* `recording` is the latest before this part, or NULL. */
static bool assign_session(Rig *rig, RigSource *part, const RigSource *recording, Error *err) {
    const bool concat = rig->reader.options.concat;
    part->is_table = part->reader->is_table || part->reader->take_clock != NULL ||
                     (part->reader->is_results && !concat);
    if (!part->is_table && recording != NULL && !concat) {
        return FAIL_USAGE(err,
                          "%s and %s are both recordings; give --concat if one follows the other, "
                          "--join if they are channels of one signal, or name them, as in A=%s",
                          recording->address, part->address, recording->address);
    }
    if (!part->is_table && recording == NULL && concat && part > rig->parts) {
        return FAIL_USAGE(err, "with --concat, give each table after its recording; %s comes first",
                          rig->parts[0].address);
    }
    if (rig->session_count == 0 || (concat && (!part->is_table || recording == NULL))) {
        rig->session_count++;
    }
    part->session = rig->session_count;
    return true;
}

/* Opens every source once, so that all that can go wrong with a header does so before any output.
 */
static bool admit_parts(Rig *rig, Error *err) {
    Reader *reader = &rig->reader;
    size_t table_count = 0;
    const RigSource *recording = NULL;
    for (size_t i = 0; i < rig->part_count; i++) {
        RigSource *part = &rig->parts[i];
        if (!open_part(rig, part, err) || !assign_session(rig, part, recording, err) ||
            !appender_admit(&rig->appender, part->reader, err)) {
            return false;
        }
        opening_inherit(&reader->opening, &part->reader->opening);
        if (recording == NULL) {
            reader->opening.main = part->reader->opening.main;
        }
        part->is_derived = part->reader->take_clock != NULL;
        table_count += part->is_table && !part->is_derived;
        recording = part->is_table ? recording : part;
        rig->appender.adds_clock |=
            !part->is_table &&
            (reader->options.concat || catalogue_last_clock(&part->reader->catalogue) > 1);
        if (i >= MOST_KEPT_OPEN && part->reopens) {
            close_part(part);
        }
    }
    if (recording == NULL && reader->options.channels.count > 0) {
        return FAIL_USAGE(err, "--channels needs a signal; --rate makes a table one");
    }
    appender_complete(&rig->appender, reader->options.concat || table_count > 1);
    return true;
}

/* As in day*.ns5 day*.csv, which would put every table with the last recording. */
static bool check_tables_shared(const Rig *rig, Error *err) {
    const RigSource *bare = NULL;
    const RigSource *crowded = NULL;
    const RigSource *end = rig->parts + rig->part_count;
    for (const RigSource *part = rig->parts; part < end; part++) {
        const bool has_one = part + 1 < end && part[1].is_table;
        const bool has_more = has_one && part + 2 < end && part[2].is_table;
        bare = bare == NULL && !part->is_table && !has_one ? part : bare;
        crowded = !part->is_table && has_more ? part : crowded;
    }
    return bare == NULL || crowded == NULL ||
           FAIL_USAGE(err,
                      "%s would have no table, and %s several; give each table after its own "
                      "recording, as by day{1..12}.{ns5,csv}",
                      bare->address, crowded->address);
}

static void order_parts(Rig *rig) {
    rig->order = NEW(RigSource *, rig->part_count);
    for (size_t i = 0; i < rig->part_count; i++) {
        RigSource *part = &rig->parts[i];
        const bool overtakes =
            i > 0 && !rig->order[i - 1]->is_table && rig->order[i - 1]->session == part->session;
        rig->order[i] = overtakes ? rig->order[i - 1] : part;
        rig->order[i - overtakes] = part;
    }
}

/* Before a recording: parts its signals from the last session's, and says of each table that it
 * lacks that no more rows will come for it. */
static void queue_prelude(Rig *rig) {
    const Catalogue *joined = &rig->reader.catalogue;
    const Catalogue *own = &rig->recording->reader->catalogue;
    const bool last = rig->recording->session == rig->session_count;
    rig->queue_count = 0;
    for (size_t i = 0; i < joined->count; i++) {
        Stream *stream = joined->streams[i];
        Frame frame = stream_frame(stream, last ? FRAME_END : FRAME_MARK);
        if (rig->in_stretch[i]) {
            frame.kind = FRAME_GAP;
            frame.text = "next session";
            rig->in_stretch[i] = false;
        } else if (stream->is_signal || catalogue_find(own, stream->name) != NULL) {
            continue;
        }
        frame.mark = (Mark){rig->setting.clocks_before + catalogue_last_clock(own) + 1, -DBL_MAX};
        rig->queue[rig->queue_count++] = frame;
    }
}

/* Opens the session's recording at once, since its tables need to know its clocks. */
static bool begin_session(Rig *rig, size_t session, Error *err) {
    size_t last = rig->position;
    while (last + 1 < rig->part_count && rig->order[last + 1]->session == session) {
        last++;
    }
    rig->setting.session = session;
    rig->recording = rig->order[last]->is_table ? NULL : rig->order[last];
    if (rig->recording == NULL) {
        return true;
    }
    if (!open_part(rig, rig->recording, err)) {
        return false;
    }
    rig->setting.clocks = &rig->recording->reader->catalogue;
    for (size_t i = rig->position; i < last; i++) {
        const RigSource *table = rig->order[i];
        if (!table->is_derived && catalogue_find(rig->setting.clocks, "trials") != NULL) {
            return FAIL(err, "%s has its own trials, so %s cannot go with it; name one, as in B=%s",
                        rig->recording->address, table->address, table->address);
        }
    }
    return true;
}

static bool begin_part(Rig *rig, Error *err) {
    RigSource *part = rig->current = rig->order[rig->position];
    if ((part->session != rig->setting.session && !begin_session(rig, part->session, err)) ||
        !open_part(rig, part, err)) {
        return false;
    }
    if (part->is_derived && rig->recording != NULL &&
        !part->reader->take_clock(part->reader, rig->recording->reader, err)) {
        return false;
    }
    if (part == rig->recording) {
        queue_prelude(rig);
    }
    rig->setting.is_table_file = part->is_table;
    return appender_begin(&rig->appender, part->reader, rig->setting, err);
}

static void end_part(Rig *rig) {
    if (rig->current == rig->recording) {
        rig->setting.clocks_before += catalogue_last_clock(rig->setting.clocks);
    }
    close_part(rig->current);
    rig->current = NULL;
    rig->position++;
}

static bool note_stretch(Rig *rig, const Frame *frame, Error *err) {
    const Catalogue *joined = &rig->reader.catalogue;
    for (size_t i = 0; i < joined->count; i++) {
        if (joined->streams[i]->name == frame->stream) {
            rig->in_stretch[i] = frame->kind == FRAME_SAMPLES;
        }
    }
    const bool unforeseen = frame->kind == FRAME_SAMPLES && frame->block.clock > 1 &&
                            rig->part_count > 1 && !rig->appender.adds_clock;
    return !unforeseen ||
           FAIL(err, "%s has several clocks; to give it a table, save it to a file first",
                rig->current->reader->name);
}

/* A source's word that a stream is over, or has reached some time, may not hold for the next. */
static bool still_holds(const Rig *rig, const Frame *frame) {
    if (frame->kind == FRAME_END) {
        return rig->position + 1 == rig->part_count;
    }
    return frame->kind != FRAME_MARK || !rig->current->is_table;
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Rig *rig = (Rig *)reader;
    while (rig->position < rig->part_count) {
        if (rig->current == NULL && !begin_part(rig, err)) {
            return false;
        }
        if (rig->queue_count > 0) {
            *frame = rig->queue[--rig->queue_count];
            return true;
        }
        Reader *source = rig->current->reader;
        if (!source->next(source, frame, err)) {
            return false;
        }
        reader->progress = ((double)rig->position + source->progress) / (double)rig->part_count;
        if (frame->kind == FRAME_CLOSE) {
            end_part(rig);
        } else if (still_holds(rig, frame)) {
            const bool bounds = frame->kind == FRAME_SAMPLES || frame->kind == FRAME_GAP;
            return (!bounds || note_stretch(rig, frame, err)) &&
                   (appender_fit(&rig->appender, frame, err) ||
                    FAIL_WITHIN(err, "%s", source->name));
        }
    }
    *frame = (Frame){.kind = FRAME_CLOSE};
    return true;
}

static void release(Reader *reader) {
    Rig *rig = (Rig *)reader;
    for (size_t i = 0; i < rig->part_count; i++) {
        close_part(&rig->parts[i]);
    }
    appender_free(&rig->appender);
    names_free(&rig->signal_columns);
    free(rig->parts);
    free(rig->order);
    free(rig->in_stretch);
    free(rig->queue);
}

Reader *rig_open(const Names *addresses, const ReadOptions *options, Error *err) {
    Reader *reader = reader_new(sizeof(Rig), addresses->items[0], options);
    reader->next = next;
    reader->release = release;
    Rig *rig = (Rig *)reader;
    rig->appender = (Appender){.joined = &reader->catalogue,
                               .spellings = options->spellings,
                               .numbers_sessions = options->concat};
    OWNED_BY(names_free) Names ordered = {0};
    names_add_all(&ordered, addresses);
    const bool in_order = options->join || order_arrange(&ordered, options->dates, err);
    rig->part_count = addresses->count;
    rig->parts = NEW(RigSource, rig->part_count);
    for (size_t i = 0; i < rig->part_count; i++) {
        rig->parts[i].address = ordered.items[i];
    }
    if (!in_order || (options->join && !join_parts(rig, err)) || !admit_parts(rig, err) ||
        !check_tables_shared(rig, err)) {
        reader_close(reader);
        return NULL;
    }
    order_parts(rig);
    rig->in_stretch = NEW(bool, reader->catalogue.count);
    rig->queue = NEW(Frame, reader->catalogue.count);
    return reader;
}

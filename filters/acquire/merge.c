#include "acquire/merge.h"

#include "acquire/rig.h"
#include "base/memory.h"
#include "formats/events.h"

typedef struct {
    const char *name; /* "" for the sources that have none */
    Names addresses;
    Reader *reader;
    Frame ahead;
    bool has_ahead;
} Lane;

typedef struct {
    Reader reader;
    size_t lane_count;
    Lane *lanes;
} Merge;

/* Samples wait for their turn, and the closing frame for all the others. The rest need not wait. */
static Mark turn_of(const Frame *frame) {
    if (frame->kind == FRAME_SAMPLES) {
        return (Mark){frame->block.clock, block_time(&frame->block, frame->signal, 0)};
    }
    return (Mark){frame->kind == FRAME_CLOSE ? INT64_MAX : 0, 0};
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Merge *merge = (Merge *)reader;
    Lane *first = merge->lanes;
    reader->progress = 0;
    for (Lane *lane = merge->lanes; lane < merge->lanes + merge->lane_count; lane++) {
        if (!lane->has_ahead && !lane->reader->next(lane->reader, &lane->ahead, err)) {
            return false;
        }
        lane->has_ahead = true;
        first = mark_precedes(turn_of(&lane->ahead), turn_of(&first->ahead)) ? lane : first;
        reader->progress += lane->reader->progress / (double)merge->lane_count;
    }
    *frame = first->ahead;
    frame->stream = rig_stream_name(first->name, frame->stream);
    first->has_ahead = false;
    return true;
}

static void release(Reader *reader) {
    Merge *merge = (Merge *)reader;
    for (size_t i = 0; i < merge->lane_count; i++) {
        reader_close(merge->lanes[i].reader);
        names_free(&merge->lanes[i].addresses);
    }
    free(merge->lanes);
}

static void add_operand(Merge *merge, Operand operand) {
    Lane *lane = merge->lanes;
    while (lane->name != NULL && lane->name != operand.rig) {
        lane++;
    }
    merge->lane_count += lane->name == NULL;
    lane->name = operand.rig;
    names_add(&lane->addresses, operand.address);
}

static bool open_lane(Reader *reader, Lane *lane, Error *err) {
    lane->reader = rig_open(&lane->addresses, &reader->options, err);
    if (lane->reader == NULL) {
        return false;
    }
    const Catalogue *own = &lane->reader->catalogue;
    for (size_t i = 0; i < own->count; i++) {
        Frame declaration = stream_declaration(own->streams[i]);
        declaration.stream = rig_stream_name(lane->name, declaration.stream);
        catalogue_add_declared(&reader->catalogue, &declaration);
    }
    opening_inherit(&reader->opening, &lane->reader->opening);
    if (reader->opening.main == NULL) {
        reader->opening.main = rig_stream_name(lane->name, lane->reader->opening.main);
    }
    return true;
}

Reader *merge_open(const Operand *operands, size_t count, const ReadOptions *options, Error *err) {
    Reader *reader = reader_new(sizeof(Merge), operands[0].address, options);
    reader->next = next;
    reader->release = release;
    Merge *merge = (Merge *)reader;
    merge->lanes = NEW(Lane, count);
    for (size_t i = 0; i < count; i++) {
        add_operand(merge, operands[i]);
    }
    for (size_t i = 0; i < merge->lane_count; i++) {
        if (!open_lane(reader, &merge->lanes[i], err)) {
            reader_close(reader);
            return NULL;
        }
    }
    return reader;
}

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
} NamedRig;

typedef struct {
    Reader reader;
    size_t rig_count;
    NamedRig *rigs;
    SharedZero zero;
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
    NamedRig *first = merge->rigs;
    reader->progress = 0;
    for (NamedRig *rig = merge->rigs; rig < merge->rigs + merge->rig_count; rig++) {
        if (!rig->has_ahead && !rig->reader->next(rig->reader, &rig->ahead, err)) {
            return false;
        }
        rig->has_ahead = true;
        first = mark_precedes(turn_of(&rig->ahead), turn_of(&first->ahead)) ? rig : first;
        reader->progress += rig->reader->progress / (double)merge->rig_count;
    }
    *frame = first->ahead;
    frame->stream = rig_stream_name(first->name, frame->stream);
    first->has_ahead = false;
    return true;
}

static void release(Reader *reader) {
    Merge *merge = (Merge *)reader;
    for (size_t i = 0; i < merge->rig_count; i++) {
        reader_close(merge->rigs[i].reader);
        names_free(&merge->rigs[i].addresses);
    }
    free(merge->rigs);
}

static void add_operand(Merge *merge, Operand operand) {
    NamedRig *rig = merge->rigs;
    while (rig->name != NULL && rig->name != operand.rig) {
        rig++;
    }
    merge->rig_count += rig->name == NULL;
    rig->name = operand.rig;
    names_add(&rig->addresses, operand.address);
}

static bool open_named(Reader *reader, NamedRig *rig, Error *err) {
    rig->reader = rig_open(&rig->addresses, &reader->options, err);
    if (rig->reader == NULL) {
        return false;
    }
    const Catalogue *own = &rig->reader->catalogue;
    for (size_t i = 0; i < own->count; i++) {
        Frame declaration = stream_declaration(own->streams[i]);
        declaration.stream = rig_stream_name(rig->name, declaration.stream);
        catalogue_add_declared(&reader->catalogue, &declaration);
    }
    opening_inherit(&reader->opening, &rig->reader->opening);
    if (reader->opening.main == NULL) {
        reader->opening.main = rig_stream_name(rig->name, rig->reader->opening.main);
    }
    return true;
}

Reader *merge_open(const Operand *operands, size_t count, const ReadOptions *options, Error *err) {
    Reader *reader = reader_new(sizeof(Merge), operands[0].address, options);
    reader->next = next;
    reader->release = release;
    Merge *merge = (Merge *)reader;
    reader->options.shared_zero = options->concat ? NULL : &merge->zero;
    merge->rigs = NEW(NamedRig, count);
    for (size_t i = 0; i < count; i++) {
        add_operand(merge, operands[i]);
    }
    for (size_t i = 0; i < merge->rig_count; i++) {
        if (!open_named(reader, &merge->rigs[i], err)) {
            reader_close(reader);
            return NULL;
        }
    }
    return reader;
}

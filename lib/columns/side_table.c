#include "columns/side_table.h"

#include "base/limits.h"

bool side_table_owns(const SideTable *side, const Frame *frame) {
    return side->name && frame->table && strcmp(frame->stream, side->name) == 0;
}

bool side_table_take(SideTable *side, const Stage *stage, const Frame *frame, Error *err) {
    if (frame->kind == FRAME_TABLE) {
        table_add_columns_of(&side->table, frame->table);
    }
    side->ended = frame->kind == FRAME_END;
    if (frame->kind == FRAME_ROWS && !inlet_rows(stage->inlet, &side->table, err)) {
        return false;
    }
    return frame->table->axis_count == 0 || side->table.row_count <= MAX_GROUPS ||
           FAIL(err,
                "the blocks of '%s' have over the limit of %d cells for a second table; summarize "
                "them, or make it the main one with -t",
                side->name, MAX_GROUPS);
}

bool side_table_require(const SideTable *side, const Stage *stage, const char *option, Error *err) {
    return side->ended || FAIL(err, "the input has no other table '%s' for %s, but has %s",
                               side->name, option, inlet_stream_names(stage->inlet));
}

#include "formats/held_tables.h"

#include "base/limits.h"

enum { MOST_MILLION_CELLS = 100 };

static bool next(Reader *reader, Frame *frame, Error *err) {
    (void)err;
    HeldTables *held = (HeldTables *)reader;
    const Catalogue *catalogue = &reader->catalogue;
    *frame = (Frame){.kind = FRAME_CLOSE};
    while (frame->kind == FRAME_CLOSE && held->given < catalogue->count) {
        Stream *stream = catalogue->streams[held->given++];
        *frame = stream->table.row_count > 0 ? stream_frame(stream, FRAME_ROWS) : *frame;
    }
    reader->progress = (double)held->given / (double)catalogue->count;
    return true;
}

void held_tables_start(HeldTables *held) {
    Reader *reader = &held->reader;
    reader->next = next;
    reader->opening.main = reader->catalogue.streams[0]->name;
    reader->is_table = reader->catalogue.count == 1 && reader->opening.main == intern("trials");
    reader->is_results = !reader->is_table;
}

bool held_tables_check_size(size_t rows, size_t columns, Error *err) {
    return (columns <= MAX_COLUMNS && (double)rows * (double)columns <= 1e6 * MOST_MILLION_CELLS) ||
           FAIL(err, "it makes a table past the limits of %d columns and %d million cells",
                MAX_COLUMNS, MOST_MILLION_CELLS);
}

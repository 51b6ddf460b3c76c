#include "stream/encode.h"

#include "base/dictionary.h"
#include "base/memory.h"
#include "stream/decode.h"
#include "table/axes.h"
#include "table/cells.h"

static int add_bytes(void *buffer, const char *bytes, size_t size) {
    buffer_add(buffer, bytes, size);
    return 0;
}

static void pack_text(msgpack_packer *packer, const char *text) {
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void text_field(msgpack_packer *packer, const char *key, const char *text) {
    pack_text(packer, key);
    pack_text(packer, text);
}

static void integer_field(msgpack_packer *packer, const char *key, int64_t integer) {
    pack_text(packer, key);
    msgpack_pack_int64(packer, integer);
}

static void number_field(msgpack_packer *packer, const char *key, double number) {
    pack_text(packer, key);
    msgpack_pack_double(packer, number);
}

static void flag_field(msgpack_packer *packer, const char *key, bool flag) {
    pack_text(packer, key);
    (flag ? msgpack_pack_true : msgpack_pack_false)(packer);
}

static void array_field(msgpack_packer *packer, const char *key, size_t count) {
    pack_text(packer, key);
    msgpack_pack_array(packer, count);
}

static void pack_opening(msgpack_packer *packer, const Opening *opening) {
    text_field(packer, "main", opening->main ? opening->main : "");
    flag_field(packer, "live", opening->live);
    if (opening->began) {
        text_field(packer, "began", opening->began);
    }
    if (opening->inputs_size > 0) {
        pack_text(packer, "inputs");
        msgpack_pack_bin_with_body(packer, opening->inputs, opening->inputs_size);
    }
    array_field(packer, "stages", opening->stage_count);
    for (size_t i = 0; i < opening->stage_count; i++) {
        msgpack_pack_map(packer, 3);
        text_field(packer, "command", opening->stages[i].command);
        text_field(packer, "version", opening->stages[i].version);
        flag_field(packer, "piped", opening->stages[i].piped);
    }
}

static void pack_signal(msgpack_packer *packer, const Signal *signal) {
    number_field(packer, "rate", signal->rate);
    if (signal->highpass > 0) {
        number_field(packer, "highpass", signal->highpass);
    }
    if (signal->lowpass > 0) {
        number_field(packer, "lowpass", signal->lowpass);
    }
    text_field(packer, "dtype", sample_type_name(signal->type));
    array_field(packer, "channels", signal->channel_count);
    for (size_t c = 0; c < signal->channel_count; c++) {
        const Channel *channel = &signal->channels[c];
        msgpack_pack_map(packer, 5);
        text_field(packer, "name", channel->name);
        text_field(packer, "unit", channel->unit);
        number_field(packer, "gain", channel->gain);
        number_field(packer, "offset", channel->offset);
        flag_field(packer, "auxiliary", channel->auxiliary);
    }
}

static void pack_cell(msgpack_packer *packer, Cell cell) {
    char unused[NUMBER_TEXT_SIZE];
    if (cell_is_number(cell)) {
        msgpack_pack_double(packer, cell);
    } else if (cell_is_label(cell)) {
        pack_text(packer, cell_text(cell, unused));
    } else {
        msgpack_pack_nil(packer);
    }
}

static void cells_field(msgpack_packer *packer, const char *key, const Cell *cells, size_t count) {
    array_field(packer, key, count);
    for (size_t i = 0; i < count; i++) {
        pack_cell(packer, cells[i]);
    }
}

static void pack_column(msgpack_packer *packer, const Column *column) {
    bool shows_axis = column->storage == STORED_AXIS;
    bool varies = column->along && !shows_axis;
    bool is_key = column->is_axis && !shows_axis;
    size_t extras = (size_t)shows_axis + is_key + (column->storage == STORED_CODES);
    msgpack_pack_map(packer, (varies ? 4 : 2) + extras);
    text_field(packer, "name", column->name);
    text_field(packer, "unit", column->unit);
    if (is_key) {
        flag_field(packer, "was_axis", true);
    }
    if (shows_axis) {
        integer_field(packer, "axis", (int64_t)column_axis(column));
    }
    if (varies) {
        text_field(packer, "dtype", storage_name(column->storage));
        array_field(packer, "along", (size_t)__builtin_popcount(column->along));
        for (AxisSet rest = column->along; rest; rest &= rest - 1) {
            msgpack_pack_int(packer, __builtin_ctz(rest));
        }
    }
    if (column->storage == STORED_CODES) {
        cells_field(packer, "levels", column->levels, column->level_count);
    }
}

static void pack_table(msgpack_packer *packer, const Table *table) {
    if (table->axis_count > 0) {
        array_field(packer, "axes", table->axis_count);
    }
    for (size_t a = 0; a < table->axis_count; a++) {
        const Axis *axis = &table->axes[a];
        msgpack_pack_map(packer, 3);
        text_field(packer, "name", axis->name);
        text_field(packer, "unit", axis->unit);
        cells_field(packer, "values", axis->values, axis->size);
    }
    array_field(packer, "columns", table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        pack_column(packer, &table->columns[c]);
    }
}

static void pack_bad_spans(msgpack_packer *packer, const Block *block) {
    OWNED_BY(bad_spans_free) BadSpanList list = {0};
    bad_spans_add_all(&list, block, 0);
    BadSpans spans = bad_spans_merged(&list);
    array_field(packer, "bad", spans.count);
    for (const BadSpan *span = spans.items; spans.count-- > 0; span++) {
        bool every = span->channel == EVERY_CHANNEL;
        msgpack_pack_map(packer, every ? 3 : 4);
        integer_field(packer, "start", span->first);
        integer_field(packer, "count", span->end - span->first);
        text_field(packer, "reason", bad_reason_name(span->reason));
        if (!every) {
            integer_field(packer, "channel", span->channel);
        }
    }
}

static void pack_block(msgpack_packer *packer, const Block *block, const Signal *signal) {
    integer_field(packer, "clock", block->clock);
    number_field(packer, "origin", block->origin);
    integer_field(packer, "start", block->start);
    if (block->bad.count > 0) {
        pack_bad_spans(packer, block);
    }
    pack_text(packer, "data");
    msgpack_pack_bin(packer, block->count * signal_row_size(signal));
}

static void pack_coded(msgpack_packer *packer, const Cell *cells, size_t count) {
    OWNED_BY(dictionary_free) Dictionary values = {0};
    OWNED uint32_t *codes = NEW(uint32_t, count);
    /* Labels are numbered in their low bits, so a few of them seldom share a place here. */
    struct {
        uint64_t bits;
        uint32_t code; /* from 1 */
    } recent[64] = {0};
    for (size_t row = 0; row < count; row++) {
        uint64_t bits = cell_bits(cells[row]);
        size_t place = bits % COUNT_OF(recent);
        if (recent[place].bits != bits || recent[place].code == 0) {
            recent[place].bits = bits;
            recent[place].code = (uint32_t)dictionary_add(&values, &bits, sizeof bits) + 1;
        }
        codes[row] = recent[place].code - 1;
    }
    msgpack_pack_array(packer, 2);
    msgpack_pack_array(packer, values.count);
    for (size_t i = 0; i < values.count; i++) {
        pack_cell(packer, *(const Cell *)values.entries[i].key);
    }
    msgpack_pack_bin_with_body(packer, codes, count * sizeof *codes);
}

static void pack_cells(msgpack_packer *packer, const Cell *cells, size_t count) {
    if (cells_repeats(cells, count) == count) {
        pack_cell(packer, count > 0 ? cells[0] : CELL_MISSING);
    } else if (cells_have_label(cells, count)) {
        pack_coded(packer, cells, count);
    } else {
        msgpack_pack_bin_with_body(packer, cells, count * sizeof *cells);
    }
}

static bool has_spellings(const Table *table) {
    for (size_t c = 0; c < table->column_count; c++) {
        if (table->columns[c].clash || table->columns[c].padded) {
            return true;
        }
    }
    return false;
}

static void pack_spellings(msgpack_packer *packer, const Table *table) {
    array_field(packer, "clashes", table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        pack_text(packer, table->columns[c].clash ? table->columns[c].clash : "");
    }
    array_field(packer, "padded", table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        pack_text(packer, table->columns[c].padded ? table->columns[c].padded : "");
    }
}

static void pack_bytes(msgpack_packer *packer, const void *bytes, size_t size, Omissions *omitted) {
    enum { SHORTEST_OMITTED = 64 << 10 };
    msgpack_pack_bin(packer, size);
    if (!omitted || size < SHORTEST_OMITTED || omitted->count == MOST_OMISSIONS) {
        msgpack_pack_bin_body(packer, bytes, size);
        return;
    }
    omitted->items[omitted->count].place = ((const Buffer *)packer->data)->size;
    omitted->items[omitted->count].bytes = bytes;
    omitted->items[omitted->count++].size = size;
    omitted->size += size;
}

static void pack_rows(msgpack_packer *packer, const Table *table, Omissions *omitted) {
    integer_field(packer, "count", (int64_t)table->row_count);
    if (has_spellings(table)) {
        pack_spellings(packer, table);
    }
    if (table->absent) {
        pack_text(packer, "absent");
        msgpack_pack_bin_with_body(packer, table->absent,
                                   table->row_count * table_block_size(table));
    }
    array_field(packer, "data", table->column_count);
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        size_t bytes = table->row_count * table_row_bytes(table, column);
        if (column->storage == STORED_CELLS) {
            pack_cells(packer, column->cells, bytes / sizeof(Cell));
        } else if (bytes == 0) {
            msgpack_pack_nil(packer);
        } else if (column->storage == STORED_CODES &&
                   memcmp(column->codes, column->codes + 1, bytes - 1) == 0) {
            msgpack_pack_uint8(packer, column->codes[0]);
        } else {
            pack_bytes(packer, column->codes, bytes, omitted);
        }
    }
}

static void pack_arrival(msgpack_packer *packer, RigStatus rig) {
    number_field(packer, "time", rig.arrival);
    if (rig.disk.free > 0) {
        integer_field(packer, "disk_free", (int64_t)fmin(rig.disk.free, 0x1p52));
        integer_field(packer, "disk_seconds", (int64_t)fmin(ceil(rig.disk.seconds_left), 0x1p52));
    }
}

static size_t count_optional_fields(const Frame *frame) {
    if (frame->kind == FRAME_ARRIVAL) {
        return frame->rig.disk.free > 0 ? 2 : 0;
    }
    if (frame->kind == FRAME_SIGNAL) {
        return (size_t)(frame->signal->highpass > 0) + (frame->signal->lowpass > 0);
    }
    if (frame->kind == FRAME_ROWS) {
        return (size_t)(frame->table->absent != NULL) + 2 * (size_t)has_spellings(frame->table);
    }
    if (frame->kind == FRAME_OPEN) {
        return (size_t)(frame->opening->began != NULL) + (frame->opening->inputs_size > 0);
    }
    return frame->continued || (frame->kind == FRAME_SAMPLES && frame->block.bad.count > 0) ||
           (frame->kind == FRAME_TABLE && frame->table->axis_count > 0);
}

void frame_encode(const Frame *frame, uint64_t sequence, Buffer *out) {
    frame_encode_omitting(frame, sequence, out, NULL);
}

void frame_encode_omitting(const Frame *frame, uint64_t sequence, Buffer *out, Omissions *omitted) {
    static const size_t field_counts[] = {
        [FRAME_OPEN] = 5,  [FRAME_SIGNAL] = 6,  [FRAME_TABLE] = 4, [FRAME_SAMPLES] = 7,
        [FRAME_ROWS] = 5,  [FRAME_GAP] = 4,     [FRAME_MARK] = 5,  [FRAME_END] = 3,
        [FRAME_CHECK] = 3, [FRAME_ARRIVAL] = 2, [FRAME_ERROR] = 2, [FRAME_CLOSE] = 1,
    };
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, add_bytes);
    msgpack_pack_map(&packer, field_counts[frame->kind] + count_optional_fields(frame));
    if (frame->kind == FRAME_OPEN) {
        int version = frame->opening->version;
        integer_field(&packer, "peck", version > 0 ? version : FRAME_FORMAT_VERSION);
    }
    text_field(&packer, "type", frame_kind_name(frame->kind));
    if (frame->stream) {
        text_field(&packer, "stream", frame->stream);
        integer_field(&packer, "seq", (int64_t)sequence);
    }
    switch (frame->kind) {
    case FRAME_OPEN:
        pack_opening(&packer, frame->opening);
        break;
    case FRAME_SIGNAL:
        pack_signal(&packer, frame->signal);
        break;
    case FRAME_TABLE:
        pack_table(&packer, frame->table);
        break;
    case FRAME_SAMPLES:
        pack_block(&packer, &frame->block, frame->signal);
        break;
    case FRAME_ROWS:
        pack_rows(&packer, frame->table, omitted);
        break;
    case FRAME_GAP:
    case FRAME_ERROR:
        text_field(&packer, "text", frame->text);
        break;
    case FRAME_MARK:
        integer_field(&packer, "clock", frame->mark.clock);
        number_field(&packer, "time", frame->mark.time);
        break;
    case FRAME_CHECK:
        integer_field(&packer, "size", (int64_t)frame->check.size);
        integer_field(&packer, "crc", frame->check.crc);
        break;
    case FRAME_ARRIVAL:
        pack_arrival(&packer, frame->rig);
        break;
    case FRAME_CLOSE:
        if (frame->continued) {
            flag_field(&packer, "continued", true);
        }
        break;
    case FRAME_END:
        break;
    }
}

void frame_encode_object(const msgpack_object *frame, Buffer *out) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, out, add_bytes);
    msgpack_pack_object(&packer, *frame);
}

void frame_encode_renumbered(const Buffer *frame, uint64_t sequence, Buffer *out) {
    OWNED_BY(msgpack_unpacked_destroy) msgpack_unpacked parsed = {0};
    if (msgpack_unpack_next(&parsed, frame->bytes, frame->size, NULL) != MSGPACK_UNPACK_SUCCESS) {
        memory_exhausted();
    }
    decode_field(&parsed.data, "seq")->via.u64 = sequence;
    frame_encode_object(&parsed.data, out);
}

#include "stream/decode.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "table/axes.h"
#include "table/cells.h"

/* The largest position or clock: sums of such stay exact in a double. */
#define MAX_INTEGER (INT64_C(1) << 52)

/* A map being read. A field that is absent or wrong reads as zero, and is noted for check(). */
typedef struct {
    const msgpack_object *map;
    const char *bad;
    size_t limit; /* that the bad field is over, if that is its fault */
} Fields;

static bool spells(const msgpack_object *object, const char *text) {
    return object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

static void require(Fields *fields, const char *key, bool valid) {
    if (!valid && !fields->bad) {
        fields->bad = key;
    }
}

static void require_within(Fields *fields, const char *key, uint64_t size, size_t limit) {
    if (size > limit && !fields->bad) {
        fields->bad = key;
        fields->limit = limit;
    }
}

static bool check(const Fields *fields, Error *err) {
    if (fields->limit > 0) {
        return FAIL(err, "a frame's '%s' is over the limit of %zu", fields->bad, fields->limit);
    }
    return !fields->bad || FAIL(err, "a frame's '%s' is absent or wrong", fields->bad);
}

msgpack_object *decode_field(const msgpack_object *map, const char *key) {
    static msgpack_object absent;
    for (size_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++) {
        if (spells(&map->via.map.ptr[i].key, key)) {
            return &map->via.map.ptr[i].val;
        }
    }
    return &absent;
}

static bool has_field(const Fields *fields, const char *key) {
    return decode_field(fields->map, key)->type != MSGPACK_OBJECT_NIL;
}

static msgpack_object_union field(Fields *fields, const char *key, msgpack_object_type type) {
    const msgpack_object *value = decode_field(fields->map, key);
    require(fields, key, value->type == type);
    return value->type == type ? value->via : (msgpack_object_union){.bin = {0, ""}};
}

static const char *text_field(Fields *fields, const char *key) {
    msgpack_object_str text = field(fields, key, MSGPACK_OBJECT_STR).str;
    return intern_bytes(text.ptr, text.size > 0 ? strnlen(text.ptr, text.size) : 0);
}

static bool flag_field(Fields *fields, const char *key) {
    return field(fields, key, MSGPACK_OBJECT_BOOLEAN).boolean;
}

static int64_t integer_field(Fields *fields, const char *key, int64_t max) {
    uint64_t integer = field(fields, key, MSGPACK_OBJECT_POSITIVE_INTEGER).u64;
    require_within(fields, key, integer, (size_t)max);
    return fields->bad ? 0 : (int64_t)integer;
}

static msgpack_object_array array_field(Fields *fields, const char *key, size_t max) {
    msgpack_object_array array = field(fields, key, MSGPACK_OBJECT_ARRAY).array;
    require_within(fields, key, array.size, max);
    return fields->bad ? (msgpack_object_array){0} : array;
}

double decode_number(const msgpack_object *object) {
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return (double)object->via.u64;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return (double)object->via.i64;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return isnan(object->via.f64) ? NAN : object->via.f64;
    default:
        return NAN;
    }
}

static double number_field(Fields *fields, const char *key) {
    double number = decode_number(decode_field(fields->map, key));
    require(fields, key, isfinite(number));
    return number;
}

/* fmax makes zero of what is absent. */
static RigStatus decode_arrival(const msgpack_object *object) {
    return (RigStatus){decode_number(decode_field(object, "time")),
                       {fmax(0, decode_number(decode_field(object, "disk_free"))),
                        fmax(0, decode_number(decode_field(object, "disk_seconds")))}};
}

bool decode_head(const msgpack_object *object, Frame *frame, Error *err) {
    Fields fields = {.map = object};
    const msgpack_object *type = decode_field(fields.map, "type");
    FrameKind kind = FRAME_OPEN;
    while (kind < FRAME_CLOSE && !spells(type, frame_kind_name(kind))) {
        kind++;
    }
    require(&fields, "type", spells(type, frame_kind_name(kind)));
    frame->kind = kind;
    if (kind == FRAME_CHECK) {
        frame->check.size = (uint64_t)integer_field(&fields, "size", MAX_INTEGER);
        frame->check.crc = (uint32_t)integer_field(&fields, "crc", UINT32_MAX);
    } else if (kind == FRAME_ARRIVAL) {
        frame->rig = decode_arrival(object);
    } else if (kind == FRAME_CLOSE) {
        frame->continued = decode_field(object, "continued")->type != MSGPACK_OBJECT_NIL &&
                           flag_field(&fields, "continued");
    } else if (kind != FRAME_OPEN && kind != FRAME_ERROR) {
        frame->stream = text_field(&fields, "stream");
        frame->sequence = (uint64_t)integer_field(&fields, "seq", MAX_INTEGER);
    }
    if (kind == FRAME_GAP || kind == FRAME_ERROR) {
        frame->text = text_field(&fields, "text");
    }
    if (kind == FRAME_MARK) {
        frame->mark.clock = integer_field(&fields, "clock", MAX_INTEGER);
        frame->mark.time = number_field(&fields, "time");
    }
    return check(&fields, err);
}

bool decode_opening(const msgpack_object *object, Opening *opening, Error *err) {
    Fields fields = {.map = object};
    int64_t version = integer_field(&fields, "peck", MAX_INTEGER);
    if (version > FRAME_FORMAT_VERSION) {
        return FAIL(err, "the stream has format version %jd, and this peck reads up to %d; upgrade",
                    (intmax_t)version, FRAME_FORMAT_VERSION);
    }
    opening->version = (int)version;
    opening->main = text_field(&fields, "main");
    opening->live = flag_field(&fields, "live");
    if (has_field(&fields, "began")) {
        opening->began = text_field(&fields, "began");
    }
    if (has_field(&fields, "inputs")) {
        msgpack_object_bin inputs = field(&fields, "inputs", MSGPACK_OBJECT_BIN).bin;
        output_protect_listed(inputs.ptr, inputs.size);
    }
    msgpack_object_array stages = array_field(&fields, "stages", SIZE_MAX);
    for (size_t i = 0; i < stages.size && !fields.bad; i++) {
        fields.map = &stages.ptr[i];
        opening_add_stage(opening, (Provenance){.command = text_field(&fields, "command"),
                                                .version = text_field(&fields, "version"),
                                                .piped = flag_field(&fields, "piped")});
    }
    return check(&fields, err);
}

bool decode_signal(const msgpack_object *object, Signal *signal, Error *err) {
    Fields fields = {.map = object};
    signal->rate = number_field(&fields, "rate");
    require(&fields, "rate", signal->rate > 0);
    signal->highpass = fmax(0, decode_number(decode_field(object, "highpass")));
    signal->lowpass = fmax(0, decode_number(decode_field(object, "lowpass")));
    const msgpack_object *type = decode_field(fields.map, "dtype");
    while (signal->type < SAMPLE_FLOAT64 && !spells(type, sample_type_name(signal->type))) {
        signal->type++;
    }
    require(&fields, "dtype", spells(type, sample_type_name(signal->type)));
    msgpack_object_array channels = array_field(&fields, "channels", MAX_CHANNELS);
    require(&fields, "channels", channels.size > 0);
    signal->channel_count = channels.size;
    signal->channels = NEW(Channel, channels.size);
    for (size_t c = 0; c < channels.size; c++) {
        fields.map = &channels.ptr[c];
        signal->channels[c] = (Channel){
            .name = text_field(&fields, "name"),
            .unit = text_field(&fields, "unit"),
            .gain = number_field(&fields, "gain"),
            .offset = number_field(&fields, "offset"),
            .auxiliary = flag_field(&fields, "auxiliary"),
        };
    }
    return check(&fields, err);
}

static void decode_bad_spans(Fields *fields, const Signal *signal, BadSpanList *list) {
    msgpack_object_array spans = array_field(fields, "bad", SIZE_MAX);
    for (size_t i = 0; i < spans.size && !fields->bad; i++) {
        fields->map = &spans.ptr[i];
        BadSpan span = {integer_field(fields, "start", MAX_INTEGER), 0, EVERY_CHANNEL,
                        BAD_UNSETTLED};
        span.end = span.first + integer_field(fields, "count", MAX_INTEGER);
        if (has_field(fields, "channel")) {
            int64_t channel = integer_field(fields, "channel", MAX_CHANNELS);
            require(fields, "channel", (size_t)channel < signal->channel_count);
            span.channel = (int32_t)channel;
        }
        const msgpack_object *reason = decode_field(fields->map, "reason");
        while (span.reason < BAD_INVALID && !spells(reason, bad_reason_name(span.reason))) {
            span.reason++;
        }
        bad_spans_add(list, span);
    }
}

bool decode_block(const msgpack_object *object, const Signal *signal, Block *block,
                  BadSpanList *bad, Error *err) {
    Fields fields = {.map = object};
    msgpack_object_bin data = field(&fields, "data", MSGPACK_OBJECT_BIN).bin;
    require(&fields, "data", data.size > 0 && data.size % signal_row_size(signal) == 0);
    *block = (Block){
        .clock = integer_field(&fields, "clock", MAX_INTEGER),
        .origin = number_field(&fields, "origin"),
        .start = integer_field(&fields, "start", MAX_INTEGER),
        .count = data.size / signal_row_size(signal),
        .samples = data.ptr,
    };
    bad->count = 0;
    if (has_field(&fields, "bad")) {
        decode_bad_spans(&fields, signal, bad);
    }
    block->bad = bad_spans_merged(bad);
    return check(&fields, err);
}

static bool decode_cell(const msgpack_object *object, Cell *cell) {
    if (object->type == MSGPACK_OBJECT_STR) {
        msgpack_object_str text = object->via.str;
        *cell =
            text.size > 0 ? cell_of_word(text.ptr, strnlen(text.ptr, text.size)) : cell_label("");
        return true;
    }
    *cell = decode_number(object);
    return cell_is_number(*cell) || object->type == MSGPACK_OBJECT_NIL ||
           object->type == MSGPACK_OBJECT_FLOAT64;
}

/* For the caller to free. */
static Cell *cells_field(Fields *fields, const char *key, size_t max, size_t *count) {
    msgpack_object_array listed = array_field(fields, key, max);
    require(fields, key, listed.size > 0);
    Cell *cells = NEW(Cell, listed.size);
    for (size_t i = 0; i < listed.size; i++) {
        require(fields, key, decode_cell(&listed.ptr[i], &cells[i]));
    }
    *count = listed.size;
    return cells;
}

static void decode_axes(Fields *fields, Table *table) {
    msgpack_object_array axes = array_field(fields, "axes", MAX_AXES);
    for (size_t a = 0; a < axes.size && !fields->bad; a++) {
        fields->map = &axes.ptr[a];
        Axis axis = {text_field(fields, "name"), text_field(fields, "unit")};
        axis.values = cells_field(fields, "values", MAX_AXIS_SIZE, &axis.size);
        table_declare_axis(table, &axis);
        free(axis.values);
    }
}

/* The axes must ascend, since that is the order of the values. */
static AxisSet along_field(Fields *fields, const Table *table) {
    msgpack_object_array listed = array_field(fields, "along", MAX_AXES);
    AxisSet along = 0;
    for (size_t i = 0; i < listed.size && !fields->bad; i++) {
        const msgpack_object *axis = &listed.ptr[i];
        require(fields, "along",
                axis->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
                    axis->via.u64 < table->axis_count && along >> axis->via.u64 == 0);
        along |= fields->bad ? 0 : 1U << axis->via.u64;
    }
    require(fields, "along", along != 0);
    return along;
}

static void declare_column(Fields *fields, Table *table) {
    Column column = {text_field(fields, "name"), text_field(fields, "unit"),
                     .is_axis = has_field(fields, "was_axis") && flag_field(fields, "was_axis")};
    if (has_field(fields, "axis")) {
        int64_t axis = integer_field(fields, "axis", MAX_AXES);
        require(fields, "axis", (size_t)axis < table->axis_count);
        column.storage = STORED_AXIS;
        column.along = 1U << axis;
        column.is_axis = true;
    } else if (has_field(fields, "along")) {
        const msgpack_object *type = decode_field(fields->map, "dtype");
        while (column.storage < STORED_CODES && !spells(type, storage_name(column.storage))) {
            column.storage++;
        }
        require(fields, "dtype", spells(type, storage_name(column.storage)));
        column.along = along_field(fields, table);
    }
    if (column.storage == STORED_CODES) {
        column.levels = cells_field(fields, "levels", UINT8_MAX + 1, &column.level_count);
    }
    if (!fields->bad) {
        table_add_column_like(table, &column);
    }
    free(column.levels);
}

bool decode_table(const msgpack_object *object, Table *table, Error *err) {
    Fields fields = {.map = object};
    msgpack_object_array columns = array_field(&fields, "columns", MAX_COLUMNS);
    if (has_field(&fields, "axes")) {
        decode_axes(&fields, table);
    }
    for (size_t c = 0; c < columns.size && !fields.bad; c++) {
        fields.map = &columns.ptr[c];
        declare_column(&fields, table);
    }
    return check(&fields, err) && table_check_axes(table, err);
}

static bool decode_numbers(msgpack_object_bin data, Cell *cells, size_t count) {
    if (data.size != count * sizeof *cells) {
        return false;
    }
    memcpy(cells, data.ptr, data.size);

    bool tagged = cells_have_label(cells, count);
    for (size_t row = 0; tagged && row < count; row++) {
        cells[row] = cell_of_number(cells[row]);
    }
    return true;
}

static bool decode_coded(msgpack_object_array pair, Cell *cells, size_t count) {
    if (pair.size != 2 || pair.ptr[0].type != MSGPACK_OBJECT_ARRAY ||
        pair.ptr[1].type != MSGPACK_OBJECT_BIN ||
        pair.ptr[1].via.bin.size != count * sizeof(uint32_t)) {
        return false;
    }
    msgpack_object_array listed = pair.ptr[0].via.array;
    OWNED Cell *values = NEW(Cell, listed.size);
    for (size_t i = 0; i < listed.size; i++) {
        if (!decode_cell(&listed.ptr[i], &values[i])) {
            return false;
        }
    }
    for (size_t row = 0; row < count; row++) {
        uint32_t code;
        memcpy(&code, pair.ptr[1].via.bin.ptr + row * sizeof code, sizeof code);
        if (code >= listed.size) {
            return false;
        }
        cells[row] = values[code];
    }
    return true;
}

static bool decode_cells(const msgpack_object *object, Cell *cells, size_t count) {
    if (object->type == MSGPACK_OBJECT_BIN) {
        return decode_numbers(object->via.bin, cells, count);
    }
    if (object->type == MSGPACK_OBJECT_ARRAY) {
        return decode_coded(object->via.array, cells, count);
    }
    Cell constant;
    bool valid = decode_cell(object, &constant);
    cells_fill(cells, count, constant);
    return valid;
}

static bool decode_bytes(const msgpack_object *object, uint8_t *bytes, size_t size) {
    if (object->type != MSGPACK_OBJECT_BIN || object->via.bin.size != size) {
        return false;
    }
    memcpy(bytes, object->via.bin.ptr, size);
    return true;
}

VECTORISED static uint8_t codes_highest(const uint8_t *codes, size_t count) {
    enum { LANES = 32 };
    uint8_t highest[LANES] = {0};
    size_t whole = count - count % LANES;
    for (size_t first = 0; first < whole; first += LANES) {
        for (size_t i = 0; i < LANES; i++) {
            highest[i] = codes[first + i] > highest[i] ? codes[first + i] : highest[i];
        }
    }
    uint8_t result = 0;
    for (size_t i = 0; i < LANES + count - whole; i++) {
        uint8_t code = i < LANES ? highest[i] : codes[whole + i - LANES];
        result = code > result ? code : result;
    }
    return result;
}

static bool decode_codes(const msgpack_object *object, size_t level_count, uint8_t *codes,
                         size_t count) {
    if (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        memset(codes, (uint8_t)object->via.u64, count);
        return object->via.u64 < level_count;
    }
    return decode_bytes(object, codes, count) && codes_highest(codes, count) < level_count;
}

static bool decode_column(const msgpack_object *object, const Table *table, const Column *column,
                          size_t first_row) {
    size_t width = table_width(table, column->along);
    size_t first = first_row * width;
    size_t count = table->row_count * width - first;
    switch (column->storage) {
    case STORED_CELLS:
        return decode_cells(object, column->cells + first, count);
    case STORED_FLOATS:
        return decode_bytes(object, column->codes + first * sizeof(float), count * sizeof(float));
    case STORED_CODES:
        return decode_codes(object, column->level_count, column->codes + first, count);
    default:
        return true;
    }
}

/* A column that is one value takes no room in a frame, so the frame's size is no limit. */
static size_t most_rows(const Table *table, size_t column_count) {
    Table declared = *table;
    declared.column_count = column_count;
    return table->axis_count > 0 ? MAX_BLOCK_BYTES / table_block_bytes(&declared)
                                 : MAX_BATCH_CELLS / size_max(column_count, 1);
}

static void decode_spellings(Fields *fields, const char *key, Table *table, size_t column_count) {
    const bool is_clash = strcmp(key, "clashes") == 0;
    msgpack_object_array texts =
        has_field(fields, key) ? array_field(fields, key, column_count) : (msgpack_object_array){0};
    for (size_t c = 0; c < texts.size; c++) {
        Cell text;
        if (decode_cell(&texts.ptr[c], &text) && cell_name(text)[0] != '\0') {
            *(is_clash ? &table->columns[c].clash : &table->columns[c].padded) = cell_name(text);
        }
    }
}

bool decode_rows(const msgpack_object *object, size_t column_count, Table *table, Error *err) {
    Fields fields = {.map = object};
    size_t count = (size_t)integer_field(&fields, "count", (int64_t)most_rows(table, column_count));
    require(&fields, "count", count > 0);
    msgpack_object_array data = array_field(&fields, "data", SIZE_MAX);
    require(&fields, "data", data.size == column_count);
    size_t first = table_extend(table, fields.bad ? 0 : count, column_count);
    for (size_t c = 0; c < data.size && !fields.bad; c++) {
        require(&fields, "data", decode_column(&data.ptr[c], table, &table->columns[c], first));
    }
    decode_spellings(&fields, "clashes", table, column_count);
    decode_spellings(&fields, "padded", table, column_count);
    if (table->axis_count > 0 && has_field(&fields, "absent") && !fields.bad) {
        require(&fields, "absent",
                decode_bytes(decode_field(object, "absent"), table_absent(table, first),
                             count * table_block_size(table)));
    }
    return check(&fields, err);
}

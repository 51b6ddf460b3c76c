/* Frames through an outlet and back through an inlet, over a transport in memory. */
#include "unit.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "stats/random.h"
#include "stream/inlet.h"
#include "stream/link.h"

typedef struct {
    Sender sender;
    Buffer bytes;
} MemorySender;

typedef struct {
    Receiver receiver;
    const char *bytes;
    size_t left;
    size_t most; /* bytes a read */
} MemoryReceiver;

static bool write_memory(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    (void)err;
    for (size_t i = 0; i < count; i++) {
        buffer_add(&((MemorySender *)sender)->bytes, parts[i].iov_base, parts[i].iov_len);
    }
    return true;
}

static bool close_sender(Sender *sender, bool complete, Error *err) {
    (void)sender, (void)err;
    return complete;
}

static bool read_memory(Receiver *receiver, void *bytes, size_t capacity, size_t *size,
                        Sender *output, Error *err) {
    (void)output, (void)err;
    MemoryReceiver *self = (MemoryReceiver *)receiver;
    *size = size_min(size_min(capacity, self->most), self->left);
    memcpy(bytes, self->bytes, *size);
    self->bytes += *size;
    self->left -= *size;
    return true;
}

static void close_receiver(Receiver *receiver, const Error *failure) {
    (void)receiver, (void)failure;
}

/* Columns of numbers, of one label, of mixed cells and of nothing. */
static Table random_table(size_t rows, gsl_rng *rng) {
    Table table = {0};
    const char *names[] = {"number", "constant", "mixed", "empty"};
    for (size_t c = 0; c < COUNT_OF(names); c++) {
        table_add_column(&table, names[c], NULL);
    }
    const Cell kinds[] = {cell_label("S+"), cell_label(""), CELL_MISSING, 1.5, -INFINITY};
    for (size_t row = 0; row < rows; row++) {
        Cell mixed = kinds[gsl_rng_uniform_int(rng, COUNT_OF(kinds))];
        table_add_row(&table, (Cell[]){gsl_rng_uniform(rng), kinds[0], mixed, CELL_MISSING});
    }
    return table;
}

static Buffer write_stream(Table *table, const int16_t *samples, size_t count) {
    MemorySender memory = {.sender = {.write = write_memory, .close = close_sender}};
    Outlet *outlet = outlet_new(&memory.sender, &(Opening){.main = "trials"});
    Signal signal = {1000, SAMPLE_INT16, 1, &(Channel){"ch1", "uV", 1, 0, false}};
    Frame rows = {.kind = FRAME_ROWS, .stream = "trials", .table = table};
    Frame block = {.kind = FRAME_SAMPLES,
                   .stream = "signal",
                   .signal = &signal,
                   .block = {.clock = 1, .count = count, .samples = samples}};
    Error err;
    assert_true(outlet_put(outlet, &rows, &err));
    assert_true(outlet_put(outlet, &block, &err));
    assert_true(outlet_close(outlet, &err));
    return memory.bytes;
}

static bool read_stream(const char *bytes, size_t size, size_t most, Table *table, Buffer *samples,
                        Error *err) {
    MemoryReceiver memory = {
        {.name = "memory", .finite = true, .read = read_memory, .close = close_receiver},
        bytes,
        size,
        most};
    Inlet *inlet = inlet_new(&memory.receiver);
    Frame frame = {0};
    bool ok = true;
    while (ok && frame.kind != FRAME_CLOSE) {
        ok = inlet_next(inlet, &frame, err);
        if (ok && frame.kind == FRAME_TABLE) {
            table_add_columns_of(table, frame.table);
        } else if (ok && frame.kind == FRAME_ROWS) {
            ok = inlet_rows(inlet, table, err);
        } else if (ok && frame.kind == FRAME_SAMPLES) {
            buffer_add(samples, frame.block.samples, frame.block.count * sizeof(int16_t));
        }
    }
    inlet_free(inlet);
    return ok;
}

static void check_round_trip(size_t rows, size_t count, size_t most, gsl_rng *rng) {
    OWNED_BY(table_free) Table table = random_table(rows, rng);
    OWNED int16_t *samples = NEW(int16_t, count);
    for (size_t i = 0; i < count; i++) {
        samples[i] = (int16_t)gsl_rng_get(rng);
    }
    OWNED_BY(buffer_free) Buffer stream = write_stream(&table, samples, count);
    OWNED_BY(table_free) Table table_back = {0};
    OWNED_BY(buffer_free) Buffer samples_back = {0};
    Error err;
    assert_true(read_stream(stream.bytes, stream.size, most, &table_back, &samples_back, &err));
    assert_int_equal(samples_back.size, count * sizeof *samples);
    assert_memory_equal(samples_back.bytes, samples, samples_back.size);
    assert_int_equal(table_back.row_count, rows);
    assert_int_equal(table_back.column_count, table.column_count);
    for (size_t c = 0; c < table_back.column_count; c++) {
        for (size_t row = 0; row < rows; row++) {
            assert_true(cell_equal(table_back.columns[c].cells[row], table.columns[c].cells[row]));
        }
    }
}

static void everything_arrives_however_the_bytes_are_cut(void **state) {
    (void)state;
    gsl_rng *rng = random_new(1, 0);
    check_round_trip(0, 1, 1, rng);
    check_round_trip(1, 3, 1, rng);
    check_round_trip(100, 100, 7, rng);
    check_round_trip(50000, 3000000, 100003, rng);
    gsl_rng_free(rng);
}

static void no_cut_stream_passes_as_whole(void **state) {
    (void)state;
    gsl_rng *rng = random_new(2, 0);
    OWNED_BY(table_free) Table table = random_table(10, rng);
    gsl_rng_free(rng);
    OWNED_BY(buffer_free) Buffer stream = write_stream(&table, (int16_t[]){1, 2, 3}, 3);
    for (size_t size = 1; size < stream.size; size++) {
        OWNED_BY(table_free) Table rows = {0};
        OWNED_BY(buffer_free) Buffer samples = {0};
        Error err;
        assert_false(read_stream(stream.bytes, size, SIZE_MAX, &rows, &samples, &err));
        assert_non_null(strstr(err.text, "truncated"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_arrives_however_the_bytes_are_cut),
        cmocka_unit_test(no_cut_stream_passes_as_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

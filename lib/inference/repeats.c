#include "inference/repeats.h"

#include "base/memory.h"

enum { LEAST_RUNS = 8 }; /* in a sample: fewer may be the conditions of a sorted table */

void repeats_watch(Repeats *repeats, size_t column) {
    RESERVE(repeats->columns, repeats->column_capacity, repeats->column_count + 1);
    repeats->columns[repeats->column_count++] = (ColumnRuns){.column = column};
}

static void start_run(ColumnRuns *runs, Cell value, size_t row_number) {
    runs->regular += row_number - runs->start == runs->length;
    runs->length = row_number - runs->start;
    runs->start = row_number;
    runs->value = value;
    runs->count++;
    runs->has_fraction |= value > floor(value);
}

void repeats_add(Repeats *repeats, const Table *table, size_t row, const size_t sample[2], Cell x) {
    size_t known = repeats->keys.count;
    size_t index = dictionary_add(&repeats->keys, sample, 2 * sizeof *sample);
    if (index == known) {
        RESERVE(repeats->samples, repeats->sample_capacity, known + 1);
        repeats->samples[index] = (Sample){0, x};
    }
    const Sample before = repeats->samples[index];
    size_t row_number = ++repeats->row_count;
    bool x_changed = !cell_equal(x, before.x);
    repeats->samples[index] = (Sample){row_number, x};
    repeats->x_varies |= x_changed;
    for (size_t c = 0; c < repeats->column_count; c++) {
        ColumnRuns *runs = &repeats->columns[c];
        Cell value = table->columns[runs->column].cells[row];
        if (row_number == 1 || !cell_equal(value, runs->value)) {
            start_run(runs, value, row_number);
        } else if (before.latest >= runs->start) {
            runs->repeats++;
            runs->splits_x |= x_changed;
        }
    }
}

/* Sessions of one length make such runs too. So either the column is a measurement, or x changes
 * only from run to run, and then the runs are the units whatever they are. */
static bool marks_trials(const Repeats *repeats, const ColumnRuns *runs) {
    return 2 * runs->repeats >= repeats->row_count && 2 * runs->regular > runs->count &&
           repeats->row_count - runs->repeats >= LEAST_RUNS * repeats->keys.count &&
           (runs->has_fraction || (repeats->x_varies && !runs->splits_x));
}

bool repeats_check(const Repeats *repeats, const Table *table, Error *err) {
    for (size_t c = 0; c < repeats->column_count; c++) {
        const ColumnRuns *runs = &repeats->columns[c];
        const char *name = table->columns[runs->column].name;
        if (marks_trials(repeats, runs)) {
            return FAIL(err,
                        "each %s has several rows, which are not independent; give --across the "
                        "columns that tell them apart, such as channel,lag, or first summarize "
                        "--by %s",
                        name, name);
        }
    }
    return true;
}

void repeats_free(Repeats *repeats) {
    free(repeats->columns);
    free(repeats->samples);
    dictionary_free(&repeats->keys);
}

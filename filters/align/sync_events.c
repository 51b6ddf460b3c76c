#include "align/sync_events.h"

#include "base/memory.h"
#include "table/event_time.h"

SyncClock *sync_events_clock(const SyncEvents *sync, Cell clock) {
    size_t number = 0;
    return dictionary_find(&sync->numbers, &clock, sizeof clock, &number) ? &sync->clocks[number]
                                                                          : NULL;
}

static void add_pulse(SyncEvents *sync, Cell clock, double time) {
    size_t number = dictionary_add(&sync->numbers, &clock, sizeof clock);
    if (number == sync->clock_count) {
        RESERVE(sync->clocks, sync->capacity, ++sync->clock_count);
        sync->clocks[number] = (SyncClock){clock, .horizon = -INFINITY};
    }
    SyncClock *own = &sync->clocks[number];
    sync->disordered |= own->pulses.count > 0 && time < own->pulses.times[own->pulses.count - 1];
    own->horizon = fmax(own->horizon, time);
    pulses_add(&own->pulses, time);
}

static bool take_rows(SyncEvents *sync, Table *events, Error *err) {
    size_t column = 0;
    if (!expression_select(sync->expression, events, err)) {
        return FAIL_WITHIN(err, "--sync");
    }
    const double *times = table_find(events, event_time_name(events), &column, err)
                              ? table_numbers(events, column, err)
                              : NULL;
    if (!times) {
        return FAIL_WITHIN(err, "table '%s'", sync->events.name);
    }
    const Cell *clocks =
        table_has(events, CLOCK_COLUMN, &column) ? events->columns[column].cells : NULL;
    for (size_t row = 0; row < events->row_count; row++) {
        if (isfinite(times[row]) && (!clocks || cell_is_number(clocks[row]))) {
            add_pulse(sync, clocks ? clocks[row] : 1, times[row]);
        }
    }
    return true;
}

static bool take_batch(SyncEvents *sync, Error *err) {
    Table *events = &sync->events.table;
    size_t rows_read = events->rows_before + events->row_count;
    bool ok = take_rows(sync, events, err);
    table_drop_rows(events, events->row_count);
    events->rows_before = rows_read;
    return ok;
}

static void take_mark(const SyncEvents *sync, Mark mark) {
    SyncClock *marked = sync_events_clock(sync, (double)mark.clock);
    if (marked) {
        marked->horizon = fmax(marked->horizon, mark.time);
    }
}

bool sync_events_take(SyncEvents *sync, const Stage *stage, const Frame *frame, Error *err) {
    if (!side_table_take(&sync->events, stage, frame, err)) {
        return false;
    }
    switch (frame->kind) {
    case FRAME_TABLE:
        sync->expression = expression_compile(sync->condition, &sync->events.table, err);
        return sync->expression || FAIL_WITHIN(err, "--sync");
    case FRAME_ROWS:
        return take_batch(sync, err);
    case FRAME_MARK:
        take_mark(sync, frame->mark);
        return true;
    case FRAME_END:
        for (size_t i = 0; i < sync->clock_count; i++) {
            pulses_sort(&sync->clocks[i].pulses);
            sync->clocks[i].horizon = INFINITY;
        }
        return true;
    default:
        return true;
    }
}

void sync_events_free(SyncEvents *sync) {
    for (size_t i = 0; i < sync->clock_count; i++) {
        pulses_free(&sync->clocks[i].pulses);
    }
    free(sync->clocks);
    dictionary_free(&sync->numbers);
    expression_free(sync->expression);
    table_free(&sync->events.table);
}

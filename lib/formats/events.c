#include "formats/events.h"

#include "base/memory.h"

enum { BATCH_ROWS = 4096 };

static Mark mark_of(const Event *event) {
    return (Mark){event->clock, event->time};
}

static bool comes_first(const Event *a, const Event *b) {
    if (a->clock == b->clock && a->time == b->time) {
        return a->order < b->order;
    }
    return mark_precedes(mark_of(a), mark_of(b));
}

void events_add(Events *events, Event event) {
    if (!isfinite(event.time) ||
        (events->timed && (event.time < events->time.from || event.time >= events->time.to))) {
        return;
    }
    event.order = events->arrivals++;
    events->some_ambiguous |= event.clock == 0;
    RESERVE(events->heap, events->capacity, events->count + 1);
    size_t place = events->count++;
    for (; place > 0 && comes_first(&event, &events->heap[(place - 1) / 2]);
         place = (place - 1) / 2) {
        events->heap[place] = events->heap[(place - 1) / 2];
    }
    events->heap[place] = event;
}

void events_add_edges(Events *events, Event event, uint32_t before, uint32_t after, bool words) {
    if (words && before != after) {
        event.label = after;
        events_add(events, event);
    }
    for (uint32_t changed = words ? 0 : before ^ after; changed != 0; changed &= changed - 1) {
        const int bit = __builtin_ctz(changed);
        event.label = (after >> bit & 1) != 0 ? bit + 1 : -(bit + 1);
        events_add(events, event);
    }
}

Event events_remove_first(Events *events) {
    Event *heap = events->heap;
    const Event first = heap[0];
    const Event last = heap[--events->count];
    size_t place = 0;
    for (size_t child = 1; child < events->count; child = 2 * place + 1) {
        if (child + 1 < events->count && comes_first(&heap[child + 1], &heap[child])) {
            child++;
        }
        if (!comes_first(&heap[child], &last)) {
            break;
        }
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
    return first;
}

void events_free(Events *events) {
    free(events->heap);
    *events = (Events){0};
}

void events_start_table(Table *table, bool with_clock) {
    table_add_column(table, "time", "s");
    table_add_column(table, "label", "");
    table_add_column(table, "duration", "s");
    table_add_column(table, "source", "");
    if (with_clock) {
        table_add_column(table, CLOCK_COLUMN, "");
    }
}

bool events_take(Events *events, Mark limit, Table *table) {
    table_drop_rows(table, table->row_count);
    while (events->count > 0 && table->row_count < BATCH_ROWS &&
           mark_precedes(mark_of(&events->heap[0]), limit)) {
        const Event event = events_remove_first(events);
        const Cell row[] = {event.time, event.label, event.duration, cell_label(event.source),
                            event.clock > 0 ? (Cell)event.clock : CELL_MISSING};
        table_add_row(table, row);
    }
    return table->row_count > 0;
}

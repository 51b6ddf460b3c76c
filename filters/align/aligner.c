#include "align/aligner.h"

#include "align/clock_fit.h"
#include "align/frame_hold.h"
#include "align/offsets.h"
#include "align/pulse_tracker.h"
#include "base/memory.h"
#include "cli/report.h"

typedef enum { ALIGNED, NO_PULSE, NO_OFFSET, LOST, STATUS_COUNT } Status;

static const char *const status_names[] = {"ok", "no_pulse", "no_offset", "lost"};

typedef struct {
    size_t source;
    size_t aligned;
} AlignedColumn;

struct Aligner {
    const AlignRules *rules;
    Stage *stage;
    SyncEvents sync;
    SideTable given; /* the offsets to apply */
    FrameHold signals;
    bool flowing; /* offsets are known, and the signals have been released */
    bool finished;

    Table waiting;
    bool table_ended;
    AlignedColumn *times;
    size_t pulse_column;
    size_t clock_column;
    bool has_clock;
    size_t residual_column;
    size_t status_column;
    Cell statuses[STATUS_COUNT];
    size_t counts[STATUS_COUNT];

    OffsetIndex index; /* unless running */
    size_t nearest;    /* the recorded pulse that was looked at last */
    Pulses pulses;     /* the table's, when running */
    PulseTracker tracker;
};

Aligner *aligner_new(const AlignRules *rules, Stage *stage) {
    Aligner *aligner = NEW(Aligner, 1);
    *aligner = (Aligner){
        rules,
        stage,
        .sync = {.events.name = rules->offsets ? NULL : rules->events,
                 .condition = rules->sync ? rules->sync : "1"},
        .given.name = rules->offsets,
        .tracker.tolerance = rules->tolerance,
    };
    for (size_t status = 0; status < STATUS_COUNT; status++) {
        aligner->statuses[status] = cell_label(status_names[status]);
    }
    return aligner;
}

static Cell *cell_at(const Aligner *aligner, size_t column, size_t row) {
    return &aligner->waiting.columns[column].cells[row];
}

static Cell clock_of(const Aligner *aligner, size_t row) {
    return aligner->has_clock ? *cell_at(aligner, aligner->clock_column, row) : 1;
}

static double pulse_of(const Aligner *aligner, size_t row) {
    return aligner->rules->pulse ? *cell_at(aligner, aligner->pulse_column, row) : NAN;
}

/* The row's pulse, or else the first time that it has. */
static double time_of(const Aligner *aligner, size_t row) {
    double time = pulse_of(aligner, row);
    for (size_t i = 0; isnan(time) && i < aligner->rules->times.count; i++) {
        time = *cell_at(aligner, aligner->times[i].source, row);
    }
    return time;
}

static void set_status(Aligner *aligner, size_t row, Status status) {
    *cell_at(aligner, aligner->status_column, row) = aligner->statuses[status];
    aligner->counts[status]++;
}

static void convert_row(Aligner *aligner, size_t row, const Offset *offset, double residual) {
    for (size_t i = 0; i < aligner->rules->times.count; i++) {
        AlignedColumn time = aligner->times[i];
        *cell_at(aligner, time.aligned, row) =
            offset_apply(offset, *cell_at(aligner, time.source, row));
    }
    if (aligner->has_clock) {
        *cell_at(aligner, aligner->clock_column, row) = offset->clock;
    }
    if (aligner->rules->pulse) {
        *cell_at(aligner, aligner->residual_column, row) = residual;
    }
    set_status(aligner, row, aligner->rules->pulse && isnan(residual) ? NO_PULSE : ALIGNED);
}

static bool write_rows(Aligner *aligner, size_t count, Error *err) {
    Table ready = aligner->waiting;
    ready.row_count = count;
    if (!stage_put_rows(aligner->stage, aligner->stage->table, &ready, err)) {
        return false;
    }
    table_drop_rows(&aligner->waiting, count);
    return true;
}

static bool write_offsets(const Aligner *aligner, Table *offsets, Error *err) {
    return stage_put_rows(aligner->stage, stage_prefixed(aligner->stage, "offsets"), offsets, err);
}

/* How far the nearest recorded pulse is from the row's own; NAN when beyond the tolerance. */
static double residual_of(Aligner *aligner, size_t row, const Offset *offset) {
    double expected = offset_apply(offset, pulse_of(aligner, row));
    const SyncClock *recorded =
        isnan(expected) ? NULL : sync_events_clock(&aligner->sync, offset->clock);
    if (!recorded) {
        return NAN;
    }
    const Pulses *pulses = &recorded->pulses;
    aligner->nearest =
        pulses_nearest(pulses, size_min(aligner->nearest, pulses->count - 1), expected);
    double residual = pulses->times[aligner->nearest] - expected;
    return fabs(residual) <= aligner->rules->tolerance ? residual : NAN;
}

static bool apply_offsets(Aligner *aligner, Error *err) {
    const Table *waiting = &aligner->waiting;
    for (size_t row = 0; row < waiting->row_count; row++) {
        const Offset *offset = offset_index_find(&aligner->index, waiting, row,
                                                 clock_of(aligner, row), time_of(aligner, row));
        if (offset) {
            convert_row(aligner, row, offset, residual_of(aligner, row, offset));
        } else {
            set_status(aligner, row, NO_OFFSET);
        }
    }
    return write_rows(aligner, waiting->row_count, err);
}

static bool advance_given(Aligner *aligner, Error *err) {
    if (!aligner->given.ended) {
        return true;
    }
    if (!aligner->flowing && !offset_index_init(&aligner->index, &aligner->given.table,
                                                &aligner->waiting, &aligner->stage->by, err)) {
        return false;
    }
    aligner->flowing = true;
    aligner->finished = aligner->table_ended;
    return apply_offsets(aligner, err);
}

static bool advance_whole(Aligner *aligner, Error *err) {
    if (!aligner->table_ended || !aligner->sync.events.ended) {
        return true;
    }
    aligner->flowing = aligner->finished = true;
    const Names *by = &aligner->stage->by;
    OWNED_BY(table_free) Table offsets = {0};
    return clock_fit(&aligner->waiting, aligner->pulse_column, by, &aligner->sync,
                     aligner->rules->tolerance, &offsets, err) &&
           offset_index_init(&aligner->index, &offsets, &aligner->waiting, by, err) &&
           apply_offsets(aligner, err) && write_offsets(aligner, &offsets, err);
}

/* False if the row has to wait for more of the recording. */
static bool track_row(Aligner *aligner, size_t row, const SyncClock *recorded) {
    PulseTracker *tracker = &aligner->tracker;
    double pulse = pulse_of(aligner, row);
    Cell clock = clock_of(aligner, row);
    if (cell_is_number(clock) && clock != recorded->clock) {
        set_status(aligner, row, NO_OFFSET);
        return true;
    }
    if (isfinite(pulse) &&
        !tracker_step(tracker, pulse, (PulseFeed){&recorded->pulses, recorded->horizon})) {
        return false;
    }
    if (!tracker->lost) {
        Offset offset = offset_of_match(&tracker->match, recorded->clock);
        convert_row(aligner, row, &offset, isfinite(pulse) ? tracker->residual : NAN);
        return true;
    }
    if (aligner->counts[LOST] == 0) {
        WARN("the pulses stopped matching after %.3f s of the table; later rows get no times",
             tracker->match.span.to);
    }
    set_status(aligner, row, LOST);
    return true;
}

static bool advance_running(Aligner *aligner, Error *err) {
    const SyncEvents *sync = &aligner->sync;
    if (sync->clock_count > 1 || sync->disordered) {
        return FAIL(err, "the recording's pulses %s; align it without --running",
                    sync->disordered ? "go back in time" : "are on more than one clock");
    }
    SyncClock silent = {.horizon = sync->events.ended ? INFINITY : -INFINITY};
    const SyncClock *recorded = sync->clock_count > 0 ? &sync->clocks[0] : &silent;
    PulseFeed table = {&aligner->pulses, aligner->table_ended ? INFINITY : -INFINITY};
    if (!tracker_lock(&aligner->tracker, table, (PulseFeed){&recorded->pulses, recorded->horizon},
                      err)) {
        return false;
    }
    aligner->flowing = aligner->tracker.locked;
    size_t ready = 0;
    while (aligner->flowing && ready < aligner->waiting.row_count &&
           track_row(aligner, ready, recorded)) {
        ready++;
    }
    if (ready > 0 && !write_rows(aligner, ready, err)) {
        return false;
    }
    aligner->finished = aligner->table_ended && sync->events.ended;
    if (!aligner->finished) {
        return true;
    }
    OWNED_BY(table_free) Table offsets = {0};
    offsets_add_columns(&offsets);
    table_add_rows(&offsets, 1);
    offsets_fill_row(&offsets, &aligner->tracker.match, recorded->clock, aligner->pulses.count,
                     recorded->pulses.count);
    return write_offsets(aligner, &offsets, err);
}

/* Writes whatever the input so far allows. */
static bool advance(Aligner *aligner, Error *err) {
    if (aligner->finished || aligner->waiting.column_count == 0) {
        return true;
    }
    const AlignRules *rules = aligner->rules;
    bool ok = rules->offsets   ? advance_given(aligner, err)
              : rules->running ? advance_running(aligner, err)
                               : advance_whole(aligner, err);
    if (ok && aligner->finished && aligner->counts[NO_OFFSET] > 0) {
        WARN("%zu rows have no offset for their clock, and get no times",
             aligner->counts[NO_OFFSET]);
    }
    return ok && (!aligner->finished || outlet_end_own(aligner->stage->outlet, err)) &&
           (!aligner->flowing || frame_hold_release(&aligner->signals, aligner->stage, err));
}

bool aligner_start(Aligner *aligner, Table *table, Error *err) {
    const AlignRules *rules = aligner->rules;
    Stage *stage = aligner->stage;
    aligner->times = NEW(AlignedColumn, rules->times.count);
    aligner->has_clock = table_has(table, CLOCK_COLUMN, &aligner->clock_column);
    if (rules->pulse && !table_find(table, rules->pulse, &aligner->pulse_column, err)) {
        return FAIL_WITHIN(err, "--pulse");
    }
    for (size_t i = 0; i < rules->times.count; i++) {
        AlignedColumn *time = &aligner->times[i];
        if (!table_find(table, rules->times.items[i], &time->source, err) ||
            !stage_add_column(stage, table, intern_format("%s_aligned", rules->times.items[i]), "s",
                              &time->aligned, err)) {
            return FAIL_WITHIN(err, "--times");
        }
    }
    if ((rules->pulse &&
         !stage_add_column(stage, table, "sync_residual", "s", &aligner->residual_column, err)) ||
        !stage_add_column(stage, table, "align_status", "", &aligner->status_column, err)) {
        return false;
    }
    table_add_columns_of(&aligner->waiting, table);
    return write_rows(aligner, 0, err) && advance(aligner, err);
}

static bool note_pulses(Pulses *pulses, const Table *table, const double *times, Error *err) {
    for (size_t row = 0; row < table->row_count; row++) {
        if (pulses->count > 0 && times[row] < pulses->times[pulses->count - 1]) {
            return FAIL(err, "row %zu: the pulses go back in time; align without --running",
                        table_row_number(table, row));
        }
        pulses_add(pulses, times[row]);
    }
    return true;
}

bool aligner_flow(Aligner *aligner, const Table *table, Error *err) {
    const AlignRules *rules = aligner->rules;
    for (size_t i = 0; i < rules->times.count; i++) {
        if (!table_numbers(table, aligner->times[i].source, err)) {
            return false;
        }
    }
    if (rules->pulse) {
        const double *pulses = table_numbers(table, aligner->pulse_column, err);
        if (!pulses || (rules->running && !note_pulses(&aligner->pulses, table, pulses, err))) {
            return false;
        }
    }
    table_append(&aligner->waiting, table, 0, table->row_count);
    return advance(aligner, err);
}

bool aligner_end(Aligner *aligner, Error *err) {
    aligner->table_ended = true;
    return advance(aligner, err);
}

bool aligner_withholds(const Aligner *aligner, const Frame *frame) {
    return frame->signal && !aligner->flowing;
}

bool aligner_side(Aligner *aligner, const Frame *frame, Error *err) {
    Stage *stage = aligner->stage;
    if (aligner_withholds(aligner, frame)) {
        return frame_hold_add(&aligner->signals, frame, err);
    }
    if (side_table_owns(&aligner->given, frame)) {
        return side_table_take(&aligner->given, stage, frame, err) && advance(aligner, err);
    }
    return !side_table_owns(&aligner->sync.events, frame) ||
           (sync_events_take(&aligner->sync, stage, frame, err) && advance(aligner, err));
}

bool aligner_drain(const Aligner *aligner, Error *err) {
    return aligner->rules->offsets
               ? side_table_require(&aligner->given, aligner->stage, "--offsets", err)
               : side_table_require(&aligner->sync.events, aligner->stage, "--events", err);
}

void aligner_free(Aligner *aligner) {
    if (!aligner) {
        return;
    }
    sync_events_free(&aligner->sync);
    table_free(&aligner->given.table);
    frame_hold_free(&aligner->signals);
    table_free(&aligner->waiting);
    free(aligner->times);
    offset_index_free(&aligner->index);
    pulses_free(&aligner->pulses);
    free(aligner);
}

#include "align/clock_fit.h"

#include "align/offsets.h"
#include "base/memory.h"

typedef struct {
    const Table *table;
    const SyncEvents *sync;
    double tolerance;
    Groups groups; /* by the --by columns */
    Table *offsets;
} ClockFitter;

/* The pulses of some rows that share a group and a clock. */
typedef struct {
    size_t group;
    Cell clock;
    Pulses pulses;
} PulseGroup;

static bool fit_clock(ClockFitter *fit, const PulseGroup *part, const SyncClock *recorded,
                      Error *err) {
    const Pulses *theirs = recorded ? &recorded->pulses : &(Pulses){0};
    PulseMatch match;
    if (!pulses_match(&part->pulses, theirs, fit->tolerance, &match, err)) {
        return false;
    }
    groups_add_result_row(&fit->groups, part->group, fit->offsets);
    offsets_fill_row(fit->offsets, &match, recorded ? recorded->clock : part->clock,
                     part->pulses.count, theirs->count);
    return true;
}

static bool fit_part(ClockFitter *fit, const PulseGroup *part, Error *err) {
    const SyncEvents *sync = fit->sync;
    if (!cell_is_missing(part->clock) || sync->clock_count == 0) {
        return fit_clock(fit, part, sync_events_clock(sync, part->clock), err);
    }
    size_t matched = 0;
    for (size_t i = 0; i < sync->clock_count; i++) {
        matched += fit_clock(fit, part, &sync->clocks[i], err);
    }
    return matched > 0;
}

static bool fit_parts(ClockFitter *fit, Groups *parts, size_t pulse_column, Error *err) {
    const Table *table = fit->table;
    size_t column = 0;
    const Cell *clocks =
        table_has(table, CLOCK_COLUMN, &column) ? table->columns[column].cells : NULL;
    OWNED_BY(partition_free) Partition partition = groups_partition(parts, table);
    for (size_t p = 0; p < partition.count; p++) {
        size_t first = partition.rows[partition.starts[p]];
        PulseGroup part = {groups_of_row(&fit->groups, table, first),
                           .clock = clocks ? clocks[first] : 1};
        for (size_t i = partition.starts[p]; i < partition.starts[p + 1]; i++) {
            pulses_add(&part.pulses, table->columns[pulse_column].cells[partition.rows[i]]);
        }
        pulses_sort(&part.pulses);
        bool ok = fit_part(fit, &part, err);
        pulses_free(&part.pulses);
        if (!ok) {
            return partition.count > 1 && FAIL_WITHIN(err, "%s", groups_describe(parts, table, p));
        }
    }
    return true;
}

bool clock_fit(const Table *table, size_t pulse_column, const Names *by, const SyncEvents *sync,
               double tolerance, Table *offsets, Error *err) {
    OWNED_BY(names_free) Names keys = {0};
    names_add_all(&keys, by);
    if (table_has(table, CLOCK_COLUMN, NULL)) {
        names_add(&keys, CLOCK_COLUMN);
    }
    ClockFitter fit = {table, sync, tolerance, .offsets = offsets};
    OWNED_BY(groups_free) Groups parts = {0};
    if (!groups_init(&parts, table, &keys, err) || !groups_init(&fit.groups, table, by, err)) {
        return false;
    }
    groups_start_result(&fit.groups, table, offsets);
    offsets_add_columns(offsets);
    bool ok = fit_parts(&fit, &parts, pulse_column, err);
    groups_free(&fit.groups);
    return ok;
}

#include "monitor/rig_facts.h"

#include "base/clock.h"
#include "base/memory.h"
#include "stream/socket/tap_resync.h"

/* A rig's name may stand before a stream's, as in B.trials. */
static bool is_named(const Frame *frame, const char *name) {
    const char *dot = strrchr(frame->stream, '.');
    return strcmp(dot ? dot + 1 : frame->stream, name) == 0;
}

/* When the latest frame reached the rig, as far as that is known. */
static double time_at_rig(const RigFacts *facts) {
    return fmax(1e-9, clock_seconds() - fmax(0, facts->delay));
}

static void take_signal(RigFacts *facts, const Frame *frame, bool draws) {
    facts->signal = facts->signal ? facts->signal : frame->stream;
    if (frame->stream != facts->signal) {
        return;
    }
    if (frame->kind == FRAME_SAMPLES || frame->kind == FRAME_SIGNAL) {
        facts->last_sample = clock_seconds();
    }
    if (frame->kind == FRAME_SAMPLES && draws) {
        traces_add(&facts->traces, frame->signal, &frame->block);
    }
    if (frame->kind == FRAME_GAP && strcmp(frame->text, TAP_GAP_TEXT) != 0) {
        facts->gap_count++;
        facts->last_gap = time_at_rig(facts);
    }
}

static void take_quality(RigFacts *facts, const Table *table) {
    Names *bad = &facts->bad_channels;
    for (size_t row = 0; row < table->row_count; row++) {
        const Cell status = table_cell_or(table, "quality_status", row, CELL_MISSING);
        const Cell role = table_cell_or(table, "role", row, CELL_MISSING);
        const char *channel = cell_name(table_cell_or(table, "channel", row, CELL_MISSING));
        const bool is_bad = cell_is_label(status) && !cell_equal(status, cell_label("ok")) &&
                            !cell_equal(role, cell_label("auxiliary"));
        size_t index;
        if (!names_find(bad, channel, &index)) {
            if (is_bad) {
                names_add(bad, channel);
            }
        } else if (!is_bad) {
            bad->items[index] = bad->items[--bad->count];
        }
    }
}

static bool choose_accuracy(RigFacts *facts, const Table *table, const RigRules *rules,
                            Error *err) {
    const char *text = rules->accuracy                     ? rules->accuracy
                       : table_has(table, "correct", NULL) ? "correct"
                       : table_has(table, "reward", NULL)  ? "reward > 0"
                                                           : NULL;
    expression_free(facts->is_right);
    facts->is_right = text ? expression_compile(text, table, err) : NULL;
    return !text || facts->is_right || FAIL_WITHIN(err, "--accuracy");
}

/* What a stage says of a trial that the task has mislabelled or mistimed. */
static void note_fault(RigFacts *facts, const Table *table, size_t row) {
    static const char *const faults[] = {"unknown_choice", "outside_recording", "too_late", NULL};
    for (size_t c = 0; c < table->column_count; c++) {
        const Column *column = &table->columns[c];
        const char *suffix = strrchr(column->name, '_');
        const Cell cell = column->cells[row];
        if (suffix && strcmp(suffix, "_status") == 0 && cell_is_label(cell) &&
            name_among(cell_name(cell), faults)) {
            facts->trial_fault = cell_name(cell);
            facts->faulty_trial = facts->trial_count;
        }
    }
}

static bool take_trials(RigFacts *facts, const Table *table, Error *err) {
    OWNED Cell *right = NEW(Cell, table->row_count);
    if (facts->is_right && !expression_evaluate(facts->is_right, table, right, err)) {
        return FAIL_WITHIN(err, "--accuracy");
    }
    facts->last_trial = time_at_rig(facts);
    for (size_t row = 0; row < table->row_count; row++) {
        facts->trial_count++;
        note_fault(facts, table, row);
        if (facts->is_right && cell_is_number(right[row])) {
            history_add(&facts->outcomes, right[row] != 0);
            history_add(&facts->accuracy, history_recent_mean(&facts->outcomes, RECENT_TRIALS));
        }
    }
    return true;
}

bool rig_facts_add(RigFacts *facts, const Frame *frame, const RigRules *rules, bool draws,
                   Error *err) {
    facts->delay = frame->rig.arrival > 0 ? fmax(0, clock_calendar() - frame->rig.arrival) : NAN;
    if (!(facts->delay > rules->silence)) {
        facts->late_since = 0;
    } else if (facts->late_since == 0) {
        facts->late_since = clock_seconds();
    }
    facts->disk = frame->rig.disk;
    if (frame->signal) {
        take_signal(facts, frame, draws);
    } else if (frame->kind == FRAME_TABLE && is_named(frame, "trials")) {
        return choose_accuracy(facts, frame->table, rules, err);
    } else if (frame->kind == FRAME_ROWS && is_named(frame, "trials")) {
        return take_trials(facts, frame->table, err);
    } else if (frame->kind == FRAME_ROWS && is_named(frame, "quality")) {
        take_quality(facts, frame->table);
    } else if (frame->kind == FRAME_ROWS && is_named(frame, "power") && draws) {
        band_histories_add(&facts->power, frame->table);
    }
    return true;
}

void rig_facts_free(RigFacts *facts) {
    names_free(&facts->bad_channels);
    expression_free(facts->is_right);
    memset(facts, 0, sizeof *facts);
}

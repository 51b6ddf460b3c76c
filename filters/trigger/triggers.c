#include "trigger/triggers.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/report.h"
#include "columns/formulas.h"
#include "formats/row_time.h"

typedef enum { SENT, NOT_LIVE, TOO_OLD, REFRACTORY, UNDELIVERED } Outcome;

static const char *const outcome_names[] = {"sent", "not_live", "too_old", "refractory",
                                            "undelivered"};

bool triggers_init(Triggers *triggers, const TriggerRules *rules, Stage *stage, Error *err) {
    *triggers =
        (Triggers){rules, stage, .latest.side.name = rules->latest, .json.format = ROWS_JSON};
    if (rules->latest && strcmp(rules->latest, stage->table) == 0) {
        return FAIL_USAGE(err, "--latest names the table under test; name that one with -t");
    }
    return message_target_parse(&triggers->target, rules->to, rules->baud, err);
}

static bool prepare(Triggers *triggers, Error *err) {
    const TriggerRules *rules = triggers->rules;
    Stage *stage = triggers->stage;
    if (!triggers->input || (rules->latest && triggers->latest.side.table.column_count == 0)) {
        return true;
    }
    table_add_columns_of(&triggers->joined, triggers->input);
    latest_row_add_columns(&triggers->latest, &triggers->joined);
    table_add_columns_of(&triggers->record, &triggers->joined);
    triggers->condition = formula_compile(rules->when, &triggers->joined, &stage->by, err);
    size_t column;
    return triggers->condition &&
           (view_init(&triggers->message, &triggers->joined, &rules->message, err) ||
            FAIL_WITHIN(err, "--send")) &&
           rows_start(&triggers->json, &triggers->message.table, err) &&
           stage_add_column(stage, &triggers->record, "delay", "s", &column, err) &&
           stage_add_column(stage, &triggers->record, "trigger_status", NULL, &column, err) &&
           stage_put_rows(stage, stage->opening.main, &triggers->record, err);
}

/* The first of a run of failures is reported. */
static bool note_delivery(Triggers *triggers, bool delivered, const Error *failure) {
    if (!delivered && !triggers->failing) {
        WARN("%s; each message will try again", failure->text);
    }
    triggers->failing = !delivered;
    return delivered;
}

bool triggers_start(Triggers *triggers, const Table *input, Error *err) {
    Error failure;
    if (triggers->stage->opening.live) {
        note_delivery(triggers, message_target_connect(&triggers->target, &failure), &failure);
    }
    triggers->input = input;
    return prepare(triggers, err);
}

bool triggers_take_side(Triggers *triggers, const Frame *frame, Error *err) {
    return !side_table_owns(&triggers->latest.side, frame) ||
           (latest_row_take(&triggers->latest, triggers->stage, frame, err) &&
            (frame->kind != FRAME_TABLE || prepare(triggers, err)));
}

/* NAN when the stream does not say. */
static double age_of_data(const Triggers *triggers) {
    const double arrival = inlet_rig(triggers->stage->inlet).arrival;
    return triggers->stage->opening.live && arrival > 0 ? clock_calendar() - arrival : NAN;
}

static bool is_fresh(Triggers *triggers) {
    const bool fresh = fabs(age_of_data(triggers)) <= triggers->rules->max_age;
    if (!fresh && !triggers->warned_of_age) {
        WARN("withholding messages for data that are older than --max-age, or of unknown age");
        triggers->warned_of_age = true;
    }
    return fresh;
}

/* `line` is the row's message. */
static Outcome fire(Triggers *triggers, Mark now, const Buffer *line) {
    const bool live = triggers->stage->opening.live;
    if (live && !is_fresh(triggers)) {
        return TOO_OLD;
    }
    /* Times that are multiples of a step must not miss the period's end by a rounding. */
    static const double rounding = 1e-9;
    if (now.clock == triggers->fired.clock &&
        fabs(now.time - triggers->fired.time) < triggers->rules->refractory - rounding) {
        return REFRACTORY;
    }
    Error failure;
    if (live &&
        !note_delivery(triggers,
                       message_target_send(&triggers->target, line->bytes, line->size, &failure),
                       &failure)) {
        return UNDELIVERED;
    }
    triggers->fired = now;
    return live ? SENT : NOT_LIVE;
}

/* The row's own time or, if it has none, the time on the wall, as clock -1. */
static Mark time_of(const Table *rows, size_t row) {
    const Mark own = row_time(rows, row);
    return isnan(own.time) ? (Mark){-1, clock_seconds()} : own;
}

static bool take_hit(Triggers *triggers, const Table *rows, size_t row, Error *err) {
    triggers->json.pending.size = 0;
    if (!rows_add(&triggers->json, view_rows(&triggers->message, &triggers->joined), row, err)) {
        return false;
    }
    const Outcome outcome = fire(triggers, time_of(rows, row), &triggers->json.pending);
    Table *record = &triggers->record;
    table_append(record, &triggers->joined, row, 1);
    Column *own = &record->columns[triggers->joined.column_count];
    own[0].cells[record->row_count - 1] = age_of_data(triggers);
    own[1].cells[record->row_count - 1] = cell_label(outcome_names[outcome]);
    return true;
}

bool triggers_test(Triggers *triggers, const Table *rows, Error *err) {
    if (!triggers->condition || rows->row_count == 0) {
        return true;
    }
    Table *joined = &triggers->joined;
    table_drop_rows(joined, joined->row_count);
    table_append(joined, rows, 0, rows->row_count);
    if (triggers->rules->latest) {
        latest_row_fill(&triggers->latest, rows, joined);
    }
    OWNED bool *hits = NEW(bool, rows->row_count);
    if (!expression_test(triggers->condition, joined, hits, err)) {
        return FAIL_WITHIN(err, "--when");
    }
    for (size_t row = 0; row < rows->row_count; row++) {
        if (hits[row] && !take_hit(triggers, rows, row, err)) {
            return false;
        }
    }
    Stage *stage = triggers->stage;
    return stage_move_rows(stage, stage->opening.main, &triggers->record, err);
}

bool triggers_finish(const Triggers *triggers, Error *err) {
    expression_report_labels(triggers->condition, "--when");
    return !triggers->rules->latest ||
           side_table_require(&triggers->latest.side, triggers->stage, "--latest", err);
}

void triggers_free(Triggers *triggers) {
    message_target_close(&triggers->target);
    table_free(&triggers->latest.side.table);
    expression_free(triggers->condition);
    table_free(&triggers->joined);
    view_free(&triggers->message);
    rows_free(&triggers->json);
    table_free(&triggers->record);
}

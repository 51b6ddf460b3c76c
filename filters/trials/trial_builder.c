#include "trials/trial_builder.h"

#include "base/memory.h"
#include "cli/report.h"
#include "columns/formulas.h"
#include "table/cells.h"
#include "table/event_time.h"
#include "table/groups.h"
#include "table/patterns.h"
#include "table/script_traits.h"

typedef enum { TAKE_FIRST, TAKE_LAST, TAKE_SUM } Take;

typedef enum {
    BETWEEN_TRIALS,
    IN_TRIAL,
    TRIAL_WRITTEN, /* every column had its value, so the row went out before the trial's end */
    TRIAL_EXPIRED, /* past --within, so its end event may still come */
} Phase;

/* Where one --by group stands. */
typedef struct {
    Phase phase;
    size_t trial_count;
    size_t row; /* of the current trial, counted from the stream's first */
    double start_time;
    Cell clock;
    double boundary; /* the time of the latest start, end or expiry */
    double latest;   /* of the events that any rule took notice of */
    Cell *values;    /* one for each formula... */
    double *given;   /* ...and when an event last gave it one */
} Progress;

struct TrialBuilder {
    const TrialRules *rules;
    Stage *stage;
    const char *stream;
    Expression *start;
    Expression *end;
    Formulas formulas;
    Take *takes;
    size_t *repeats;  /* for each formula, the values passed over */
    bool *nonzero;    /* for each formula, whether a trial has got anything but 0 from it */
    bool ends_filled; /* a trial is complete once each column has a value */

    size_t event_time;
    size_t event_clock;
    bool has_clock;
    Groups groups;
    Progress *progress;
    size_t progress_count;
    size_t progress_capacity;

    Table trials;   /* not yet written; a row is finished once it has a status */
    size_t *owners; /* the group of each of those rows */
    size_t owner_capacity;
    size_t trial_column;
    size_t time_column;
    size_t clock_column;
    size_t status_column;
    Cell ok;
    size_t unstarted_count;
};

/* One event, with what the rules make of it. */
typedef struct {
    double time;
    Cell clock;
    bool starts;
    bool ends;
    const Cell *values; /* that of formula f is values[f * stride] */
    size_t stride;
} RuledEvent;

static bool set_takes(TrialBuilder *builder, const Names *given, Take take, Error *err) {
    OWNED_BY(table_free) Table made = {0};
    for (size_t f = 0; f < builder->formulas.count; f++) {
        table_add_column(&made, builder->formulas.items[f].name, "");
    }
    OWNED_BY(names_free) Names list = {0};
    const Names *names = &list;
    names_add_all(&list, given);
    patterns_expand(&list, &made);
    for (size_t i = 0; i < names->count; i++) {
        size_t f = 0;
        while (f < builder->formulas.count && builder->formulas.items[f].name != names->items[i]) {
            f++;
        }
        if (f == builder->formulas.count) {
            return FAIL_USAGE(err, "%s: no rule makes a column '%s'",
                              take == TAKE_LAST ? "--last" : "--sum", names->items[i]);
        }
        builder->takes[f] = take;
    }
    return true;
}

static bool compile_rules(TrialBuilder *builder, const Table *events, Error *err) {
    const TrialRules *rules = builder->rules;
    const Names *by = &builder->stage->by;
    builder->start = formula_compile(rules->start, events, by, err);
    if (!builder->start) {
        return FAIL_WITHIN(err, "--start");
    }
    builder->end = rules->end ? formula_compile(rules->end, events, by, err) : NULL;
    if (rules->end && !builder->end) {
        return FAIL_WITHIN(err, "--end");
    }
    if (!formulas_split(&builder->formulas, &rules->formulas, err)) {
        return false;
    }
    for (size_t f = 0; f < builder->formulas.count; f++) {
        Formula *formula = &builder->formulas.items[f];
        formula->expression = formula_compile(formula->text, events, by, err);
        if (!formula->expression) {
            return false;
        }
    }
    builder->takes = NEW(Take, builder->formulas.count);
    builder->repeats = NEW(size_t, builder->formulas.count);
    builder->nonzero = NEW(bool, builder->formulas.count);
    builder->ends_filled = !rules->end && rules->last.count == 0 && rules->sum.count == 0;
    return set_takes(builder, &rules->last, TAKE_LAST, err) &&
           set_takes(builder, &rules->sum, TAKE_SUM, err);
}

static bool find_event_columns(TrialBuilder *builder, const Table *events, Error *err) {
    const char *time = builder->rules->time ? builder->rules->time : event_time_name(events);
    builder->has_clock = table_has(events, CLOCK_COLUMN, &builder->event_clock);
    return (table_find(events, time, &builder->event_time, err) || FAIL_WITHIN(err, "--time")) &&
           groups_init(&builder->groups, events, &builder->stage->by, err);
}

static bool add_trial_columns(TrialBuilder *builder, const Table *events, Error *err) {
    const Stage *stage = builder->stage;
    Table *trials = &builder->trials;
    groups_start_result(&builder->groups, events, trials);
    if (builder->has_clock && !table_has(trials, CLOCK_COLUMN, &builder->clock_column)) {
        builder->clock_column = table_add_column(trials, CLOCK_COLUMN, "");
    }
    if (!stage_add_column(stage, trials, "trial", "", &builder->trial_column, err) ||
        !stage_add_column(stage, trials, "start_time", "s", &builder->time_column, err)) {
        return false;
    }
    for (size_t f = 0; f < builder->formulas.count; f++) {
        Formula *formula = &builder->formulas.items[f];
        if (!stage_add_column(stage, trials, formula->name,
                              script_unit(expression_script(formula->expression), events),
                              &formula->column, err)) {
            return false;
        }
    }
    return stage_add_column(stage, trials, "trials_status", "", &builder->status_column, err);
}

TrialBuilder *trial_builder_new(const TrialRules *rules, Stage *stage, const char *stream,
                                const Table *events, Error *err) {
    TrialBuilder *builder = NEW(TrialBuilder, 1);
    *builder = (TrialBuilder){rules, stage, stream, .ok = cell_label("ok")};
    if (compile_rules(builder, events, err) && find_event_columns(builder, events, err) &&
        add_trial_columns(builder, events, err) &&
        stage_put_rows(stage, stream, &builder->trials, err)) {
        return builder;
    }
    trial_builder_free(builder);
    return NULL;
}

static void clear_values(const TrialBuilder *builder, Progress *progress) {
    for (size_t f = 0; f < builder->formulas.count; f++) {
        progress->values[f] = builder->takes[f] == TAKE_SUM ? 0 : CELL_MISSING;
    }
}

static void forget_times(const TrialBuilder *builder, Progress *progress) {
    progress->start_time = progress->boundary = progress->latest = NAN;
    cells_fill(progress->given, builder->formulas.count, NAN);
}

static Progress *progress_of(TrialBuilder *builder, size_t group) {
    if (group == builder->progress_count) {
        RESERVE(builder->progress, builder->progress_capacity, ++builder->progress_count);
        builder->progress[group] = (Progress){.values = NEW(Cell, builder->formulas.count),
                                              .given = NEW(double, builder->formulas.count)};
        forget_times(builder, &builder->progress[group]);
        clear_values(builder, &builder->progress[group]);
    }
    return &builder->progress[group];
}

/* The first formula without a value, or NULL. */
static const Formula *first_unfilled(const TrialBuilder *builder, const Progress *progress) {
    for (size_t f = 0; f < builder->formulas.count; f++) {
        if (cell_is_missing(progress->values[f])) {
            return &builder->formulas.items[f];
        }
    }
    return NULL;
}

static void open_row(TrialBuilder *builder, size_t group, double start_time) {
    Progress *progress = &builder->progress[group];
    Table *trials = &builder->trials;
    size_t row = groups_add_result_row(&builder->groups, group, trials);
    RESERVE(builder->owners, builder->owner_capacity, row + 1);
    builder->owners[row] = group;
    trials->columns[builder->trial_column].cells[row] = (double)++progress->trial_count;
    trials->columns[builder->time_column].cells[row] = start_time;
    if (builder->has_clock) {
        trials->columns[builder->clock_column].cells[row] = progress->clock;
    }
    progress->row = trials->rows_before + row;
    progress->start_time = start_time;
    progress->phase = IN_TRIAL;
}

/* `lack` is the marker that the trial went without, or NULL. */
static void finish_row(TrialBuilder *builder, const Progress *progress, const char *lack) {
    Column *columns = builder->trials.columns;
    size_t row = progress->row - builder->trials.rows_before;
    for (size_t f = 0; f < builder->formulas.count; f++) {
        columns[builder->formulas.items[f].column].cells[row] = progress->values[f];
        builder->nonzero[f] |= !cell_is_missing(progress->values[f]) && progress->values[f] != 0;
    }
    const Formula *unfilled = first_unfilled(builder, progress);
    lack = !lack && unfilled ? unfilled->name : lack;
    columns[builder->status_column].cells[row] =
        lack ? cell_label(intern_format("no_%s", lack)) : builder->ok;
}

/* Ends a trial by anything other than its own end event. */
static void cut_trial(TrialBuilder *builder, Progress *progress, Phase next) {
    if (progress->phase == IN_TRIAL) {
        finish_row(builder, progress, builder->end ? "end" : NULL);
    }
    clear_values(builder, progress);
    progress->phase = next;
}

static void pass_time(TrialBuilder *builder, Progress *progress, Cell clock, double now) {
    if (progress->phase != BETWEEN_TRIALS && cell_equal(clock, progress->clock) &&
        now > progress->start_time + builder->rules->within) {
        cut_trial(builder, progress, TRIAL_EXPIRED);
        progress->boundary = progress->start_time + builder->rules->within;
    }
}

static void end_trial(TrialBuilder *builder, size_t group) {
    Progress *progress = &builder->progress[group];
    if (progress->phase == IN_TRIAL) {
        finish_row(builder, progress, NULL);
    } else if (progress->phase == BETWEEN_TRIALS) {
        open_row(builder, group, NAN);
        finish_row(builder, progress, "start");
        builder->unstarted_count++;
    }
    clear_values(builder, progress);
    progress->phase = BETWEEN_TRIALS;
}

static void take_values(TrialBuilder *builder, Progress *progress, const RuledEvent *event) {
    for (size_t f = 0; f < builder->formulas.count; f++) {
        Cell value = event->values[f * event->stride];
        Cell *held = &progress->values[f];
        if (cell_is_missing(value)) {
            continue;
        }
        if (builder->takes[f] == TAKE_SUM) {
            *held += value;
        } else if (builder->takes[f] == TAKE_LAST || cell_is_missing(*held)) {
            *held = value;
        } else if (progress->phase != BETWEEN_TRIALS && !cell_equal(*held, value)) {
            builder->repeats[f]++;
        }
    }
}

static bool matters(const TrialBuilder *builder, const RuledEvent *event) {
    bool found = event->starts || event->ends;
    for (size_t f = 0; f < builder->formulas.count && !found; f++) {
        found = !cell_is_missing(event->values[f * event->stride]);
    }
    return found;
}

/* Events may be out of order only where sorting them would change nothing: within a trial, and
 * among those that go to different columns or to a sum. */
static bool check_order(const TrialBuilder *builder, Progress *progress, const RuledEvent *event,
                        Error *err) {
    const bool bounds = event->starts || event->ends;
    double earliest = bounds ? fmax(progress->latest, progress->boundary) : progress->boundary;
    for (size_t f = 0; f < builder->formulas.count; f++) {
        if (builder->takes[f] != TAKE_SUM && !cell_is_missing(event->values[f * event->stride])) {
            earliest = fmax(earliest, progress->given[f]);
            progress->given[f] = event->time;
        }
    }
    progress->latest = fmax(progress->latest, event->time);
    progress->boundary = bounds ? fmax(progress->boundary, event->time) : progress->boundary;
    return !(event->time < earliest) ||
           FAIL(err,
                "time goes back from %.10g s to %.10g s; sort the events with derive --sort, or "
                "tell files apart with --by",
                earliest, event->time);
}

static bool take_event(TrialBuilder *builder, size_t group, const RuledEvent *event, Error *err) {
    Progress *progress = progress_of(builder, group);
    if (!matters(builder, event)) {
        pass_time(builder, progress, event->clock, event->time);
        return true;
    }
    if (!cell_equal(event->clock, progress->clock)) {
        cut_trial(builder, progress, BETWEEN_TRIALS);
        progress->clock = event->clock;
        forget_times(builder, progress);
    }
    pass_time(builder, progress, event->clock, event->time);
    if (!check_order(builder, progress, event, err)) {
        return false;
    }
    if (event->starts) {
        cut_trial(builder, progress, BETWEEN_TRIALS);
        open_row(builder, group, event->time);
    }
    if (progress->phase != TRIAL_EXPIRED) {
        take_values(builder, progress, event);
    }
    if (event->ends) {
        end_trial(builder, group);
    } else if (builder->ends_filled && progress->phase == IN_TRIAL &&
               !first_unfilled(builder, progress)) {
        finish_row(builder, progress, NULL);
        progress->phase = TRIAL_WRITTEN;
    }
    return true;
}

static bool write_finished(TrialBuilder *builder, Error *err) {
    Table *trials = &builder->trials;
    const Cell *statuses = trials->columns[builder->status_column].cells;
    Table finished = *trials;
    finished.row_count = 0;
    while (finished.row_count < trials->row_count && cell_is_label(statuses[finished.row_count])) {
        finished.row_count++;
    }
    if (finished.row_count == 0) {
        return true;
    }
    if (!stage_put_rows(builder->stage, builder->stream, &finished, err)) {
        return false;
    }
    table_drop_rows(trials, finished.row_count);
    memmove(builder->owners, builder->owners + finished.row_count,
            trials->row_count * sizeof *builder->owners);
    return true;
}

static bool evaluate_formulas(TrialBuilder *builder, const Table *events, Cell *values,
                              Error *err) {
    for (size_t f = 0; f < builder->formulas.count; f++, values += events->row_count) {
        const Formula *formula = &builder->formulas.items[f];
        if (!expression_evaluate(formula->expression, events, values, err)) {
            return false;
        }
        if (builder->takes[f] != TAKE_SUM) {
            script_pass_spellings(expression_script(formula->expression), events,
                                  &builder->trials.columns[formula->column]);
        } else if (cells_have_label(values, events->row_count)) {
            return FAIL(err, "--sum: the rule for '%s' gives labels, not numbers", formula->name);
        }
    }
    return true;
}

bool trial_builder_add(TrialBuilder *builder, const Table *events, Error *err) {
    size_t count = events->row_count;
    OWNED bool *starts = NEW(bool, count);
    OWNED bool *ends = NEW(bool, count);
    OWNED Cell *values = NEW(Cell, count * builder->formulas.count);
    const double *times = table_numbers(events, builder->event_time, err);
    if (!times || !expression_test(builder->start, events, starts, err) ||
        (builder->end && !expression_test(builder->end, events, ends, err)) ||
        !evaluate_formulas(builder, events, values, err)) {
        return false;
    }
    for (size_t i = 0; i < builder->groups.column_count; i++) {
        column_inherit_spellings(&builder->trials.columns[i],
                                 &events->columns[builder->groups.columns[i]]);
    }
    for (size_t row = 0; row < count; row++) {
        Cell clock = builder->has_clock ? events->columns[builder->event_clock].cells[row] : 1;
        RuledEvent event = {times[row], clock, starts[row], ends[row], values + row, count};
        if (!take_event(builder, groups_of_row(&builder->groups, events, row), &event, err)) {
            return FAIL_WITHIN(err, "row %zu", table_row_number(events, row));
        }
    }
    return groups_check_count(&builder->groups, err) && write_finished(builder, err);
}

/* The group whose trial holds up the rest, or NULL. */
static Progress *oldest_open(const TrialBuilder *builder) {
    return builder->trials.row_count > 0 ? &builder->progress[builder->owners[0]] : NULL;
}

bool trial_builder_mark(TrialBuilder *builder, Mark mark, Error *err) {
    for (Progress *oldest; (oldest = oldest_open(builder));) {
        pass_time(builder, oldest, (double)mark.clock, mark.time);
        if (oldest->phase == IN_TRIAL) {
            return true;
        }
        if (!write_finished(builder, err)) {
            return false;
        }
    }
    /* With --end, a trial that lost its start may be under way, with times before the mark. */
    Frame frame = {FRAME_MARK, builder->stream, .table = &builder->trials, .mark = mark};
    return builder->end || stage_put(builder->stage, &frame, err);
}

bool trial_builder_finish(TrialBuilder *builder, Error *err) {
    for (size_t group = 0; group < builder->progress_count; group++) {
        cut_trial(builder, &builder->progress[group], BETWEEN_TRIALS);
    }
    if (builder->trials.rows_before + builder->trials.row_count == 0) {
        WARN("no event meets --start, so there are no trials");
    }
    expression_report_labels(builder->start, "--start");
    expression_report_labels(builder->end, "--end");
    formulas_report_labels(&builder->formulas);
    if (builder->unstarted_count > 0) {
        WARN("trials with an end but no start: %zu", builder->unstarted_count);
    }
    for (size_t f = 0; f < builder->formulas.count; f++) {
        if (builder->repeats[f] > 0 && !builder->nonzero[f]) {
            return FAIL(err,
                        "'%s' is 0 in every trial, since only its first value counts; to count the "
                        "events for which it holds, give --sum %s",
                        builder->formulas.items[f].name, builder->formulas.items[f].name);
        }
        if (builder->repeats[f] > 0) {
            WARN("'%s' kept its first value in a trial and passed over %zu more; see --last or "
                 "--sum%s",
                 builder->formulas.items[f].name, builder->repeats[f],
                 builder->end ? "" : ", or --end if start events were lost");
        }
    }
    return write_finished(builder, err);
}

void trial_builder_free(TrialBuilder *builder) {
    if (!builder) {
        return;
    }
    for (size_t group = 0; group < builder->progress_count; group++) {
        free(builder->progress[group].values);
        free(builder->progress[group].given);
    }
    free(builder->progress);
    free(builder->owners);
    free(builder->takes);
    free(builder->repeats);
    free(builder->nonzero);
    expression_free(builder->start);
    expression_free(builder->end);
    formulas_free(&builder->formulas);
    groups_free(&builder->groups);
    table_free(&builder->trials);
    free(builder);
}

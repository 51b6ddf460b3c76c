#include "formats/task_logs/bpod.h"

#include "base/memory.h"
#include "formats/events.h"

#define STATES ".RawEvents.Trial.States"
#define EVENTS ".RawEvents.Trial.Events"

enum { TRIAL_COLUMN, START_COLUMN };

typedef struct {
    const char *path;
    Table *trials;
    Dictionary taken;          /* names of columns */
    Dictionary states;         /* their paths; each has two columns... */
    size_t first_state_column; /* ...from this one on */
    Events events;
    Names left_out;
} BpodSession;

const char *bpod_find(const Variables *arrays) {
    for (const Variable *array = arrays->items; array < arrays->items + arrays->count; array++) {
        const char *states = strstr(array->path, STATES ".");
        if (states != NULL) {
            return intern_bytes(array->path, (size_t)(states - array->path));
        }
    }
    return NULL;
}

/* The part of a path after the session's own, such as ".Info.SessionDate"; "" outside it. */
static const char *within(const BpodSession *session, const char *path) {
    return path_lies_in(path, session->path) ? path + strlen(session->path) : "";
}

static const Variable *find_field(const BpodSession *session, const Variables *arrays,
                                  const char *field) {
    for (const Variable *array = arrays->items; array < arrays->items + arrays->count; array++) {
        if (array->nesting.depth == 0 && strcmp(within(session, array->path), field) == 0) {
            return array;
        }
    }
    return NULL;
}

static bool add_column(BpodSession *session, const char *name, const char *unit, Error *err) {
    Table *trials = session->trials;
    if (!held_tables_check_size(trials->row_count, trials->column_count + 1, err)) {
        return false;
    }
    table_add_column(trials, name_unique(&session->taken, name), unit);
    return true;
}

/* Trials past the end of the slice's `length` are left missing. */
static bool add_slice(BpodSession *session, const char *name, const char *unit, Slice slice,
                      size_t length, Error *err) {
    Table *trials = session->trials;
    if (!add_column(session, name, unit, err)) {
        return false;
    }
    for (size_t row = 0; row < size_min(length, trials->row_count); row++) {
        trials->columns[trials->column_count - 1].cells[row] = slice.first[row * slice.stride];
    }
    return true;
}

static bool start_trials(BpodSession *session, const Variables *arrays, Error *err) {
    const Variable *starts = find_field(session, arrays, ".TrialStartTimestamp");
    const Variable *ends = find_field(session, arrays, ".TrialEndTimestamp");
    Table *trials = session->trials;
    if (starts == NULL) {
        return FAIL(err, "it is not one whole Bpod session, since it has no %s.TrialStartTimestamp",
                    session->path);
    }
    table_add_rows(trials, variable_size(starts));
    if (!add_column(session, "trial", "", err) ||
        !add_slice(session, "start_time", "s", (Slice){starts->cells, 1}, SIZE_MAX, err) ||
        table_numbers(trials, START_COLUMN, err) == NULL) {
        return false;
    }
    for (size_t row = 0; row < trials->row_count; row++) {
        trials->columns[TRIAL_COLUMN].cells[row] = (Cell)(row + 1);
        events_add(&session->events, (Event){1, starts->cells[row], (Cell)(row + 1), 0, "trial"});
    }
    return ends == NULL ||
           add_slice(session, "end_time", "s", (Slice){ends->cells, 1}, variable_size(ends), err);
}

/* Bpod counts in microseconds at the finest, so the sum is rounded to shed its binary error. */
static double session_time(const BpodSession *session, size_t row, Cell time) {
    return cell_of_number(
        cell_is_number(time)
            ? round(1e6 * (session->trials->columns[START_COLUMN].cells[row] + time)) / 1e6
            : NAN);
}

/* The row of an array that lies in one trial. A lone trial need not be in a cell array. */
static size_t row_of(const Variable *array) {
    return array->nesting.depth > 0 ? array->nesting.index[0] - 1 : 0;
}

static bool add_state(BpodSession *session, const Variable *visits, Error *err) {
    const char *name = path_field(visits->path);
    const size_t known = session->states.count;
    const size_t state = dictionary_add(&session->states, &visits->path, sizeof visits->path);
    if (state == known && (!add_column(session, intern_format("%s_start_time", name), "s", err) ||
                           !add_column(session, intern_format("%s_end_time", name), "s", err))) {
        return false;
    }
    const size_t row = row_of(visits);
    const size_t count = variable_size(visits) / 2;
    Column *columns = &session->trials->columns[session->first_state_column + 2 * state];
    for (size_t visit = 0; !visits->gathered && visit < count; visit++) {
        const double start = session_time(session, row, visits->cells[visit]);
        const double end = session_time(session, row, visits->cells[count + visit]);
        if (visit == 0) {
            columns[0].cells[row] = start;
            columns[1].cells[row] = end;
        }
        const double duration = round(1e6 * (end - start)) / 1e6;
        events_add(&session->events, (Event){1, start, cell_label(name), duration, "state"});
    }
    return true;
}

static void add_events(BpodSession *session, const Variable *times) {
    const Cell label = cell_label(path_field(times->path));
    for (size_t i = 0; i < variable_size(times); i++) {
        const size_t row = times->gathered ? i : row_of(times);
        events_add(&session->events,
                   (Event){1, session_time(session, row, times->cells[i]), label, 0, "event"});
    }
}

/* `kind` is STATES or EVENTS. */
static bool add_raw_events(BpodSession *session, const Variables *arrays, const char *kind,
                           Error *err) {
    for (const Variable *array = arrays->items; array < arrays->items + arrays->count; array++) {
        if (!path_lies_in(within(session, array->path), kind)) {
            continue;
        }
        const size_t last = array->gathered ? variable_size(array) : row_of(array) + 1;
        if (last > session->trials->row_count) {
            return FAIL(err, "it has events of trial %zu, and start times for only %zu", last,
                        session->trials->row_count);
        }
        if (strcmp(kind, EVENTS) == 0) {
            add_events(session, array);
        } else if (!add_state(session, array, err)) {
            return false;
        }
    }
    return true;
}

static bool is_protocols_own(const char *field) {
    static const char *const standard[] = {
        ".RawEvents",        ".RawData",           ".Info",    ".Settings",
        ".SettingsFile",     ".CalibrationTables", ".nTrials", ".TrialStartTimestamp",
        ".TrialEndTimestamp"};
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        if (path_lies_in(field, standard[i])) {
            return false;
        }
    }
    return field[0] != '\0';
}

/* Protocols plan more trials than are run, and let a vector end with the last trial that set it. */
static bool add_own_field(BpodSession *session, const Variable *array, Error *err) {
    const size_t trial_count = session->trials->row_count;
    const size_t longer = size_max(array->rows, array->columns);
    const bool is_vector = longer > 1 && longer == variable_size(array);
    const size_t length =
        !is_vector && variable_width(array, trial_count) > 0 ? trial_count : longer;
    if (array->nesting.depth > 0 || 2 * length <= trial_count) {
        const Names *listed = &session->left_out;
        if (listed->count == 0 || listed->items[listed->count - 1] != array->path) {
            names_add(&session->left_out, array->path);
        }
        return true;
    }
    const size_t width = variable_width(array, length);
    for (size_t c = 0; c < width; c++) {
        if (!add_slice(session, variable_column_name(array, width, c), "",
                       variable_slice(array, length, c), length, err)) {
            return false;
        }
    }
    return true;
}

static void session_free(BpodSession *session) {
    dictionary_free(&session->taken);
    dictionary_free(&session->states);
    events_free(&session->events);
    names_free(&session->left_out);
}

bool bpod_read(HeldTables *held, const Variables *arrays, const char *session, Error *err) {
    Catalogue *catalogue = &held->reader.catalogue;
    OWNED_BY(session_free)
    BpodSession self = {session, &catalogue_add_table(catalogue, "trials")->table};
    if (!start_trials(&self, arrays, err)) {
        return false;
    }
    self.first_state_column = self.trials->column_count;
    /* At one time, an event comes before the state that it leads to. */
    if (!add_raw_events(&self, arrays, EVENTS, err) ||
        !add_raw_events(&self, arrays, STATES, err)) {
        return false;
    }
    for (const Variable *array = arrays->items; array < arrays->items + arrays->count; array++) {
        if (is_protocols_own(within(&self, array->path)) && !add_own_field(&self, array, err)) {
            return false;
        }
    }
    if (self.left_out.count > 0) {
        input_warn(held->reader.input,
                   "these have no single value for each trial, and are left out: %s",
                   names_join(&self.left_out));
    }
    Table *events = &catalogue_add_table(catalogue, "events")->table;
    events_start_table(events, false);
    OWNED_BY(table_free) Table batch = {0};
    table_add_columns_of(&batch, events);
    while (events_take(&self.events, (Mark){INT64_MAX, 0}, &batch)) {
        table_append(events, &batch, 0, batch.row_count);
    }
    held_tables_start(held);
    return true;
}

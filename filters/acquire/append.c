#include "acquire/append.h"

#include "acquire/file_name.h"
#include "base/limits.h"
#include "base/memory.h"
#include "cli/report.h"
#include "formats/fields.h"
#include "formats/row_time.h"
#include "table/cells.h"

#include <strings.h>

/* Where numbered tables have these columns. */
enum { SESSION_COLUMN, TRIAL_COLUMN };

static bool numbers_trials(const Appender *appender, const Stream *stream) {
    return appender->numbers_sessions && strcmp(stream->name, "trials") == 0;
}

static size_t numbered_columns(const Appender *appender, const Stream *stream) {
    return (size_t)appender->numbers_sessions + numbers_trials(appender, stream);
}

static const char *name_not_in(const Table *table, const char *prefix, const char *name) {
    while (table_has(table, name, NULL)) {
        name = intern_format("%s%s", prefix, name);
    }
    return name;
}

/* A source's own `session` and `trial` make way for the numbering. */
static const char *joined_name(const Appender *appender, const Stream *from, const char *name) {
    if (appender->numbers_sessions && strcasecmp(name, "session") == 0) {
        return name_not_in(&from->table, "source_", "session");
    }
    if (numbers_trials(appender, from) && strcasecmp(name, "trial") == 0) {
        return name_not_in(&from->table, "source_", "trial");
    }
    return name;
}

static size_t add_joined_column(Table *to, const Column *own, const char *name) {
    Column model = to->axis_count > 0 ? *own : column_plain(own);
    model.name = name;
    return table_add_column_like(to, &model);
}

/* Finds each column's place by its exact name or else in any letter case, and adds what is new. */
static void place_columns(const Appender *appender, const Stream *from, Table *to, size_t *places) {
    const Table *table = &from->table;
    const size_t known = to->column_count;
    OWNED bool *taken = NEW(bool, known);
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const char *name = joined_name(appender, from, table->columns[i].name);
            places[i] = pass == 0 ? SIZE_MAX : places[i];
            for (size_t j = numbered_columns(appender, from); j < known && places[i] == SIZE_MAX;
                 j++) {
                const char *other = to->columns[j].name;
                if (!taken[j] && (pass == 0 ? name == other : strcasecmp(name, other) == 0)) {
                    places[i] = j;
                    taken[j] = true;
                }
            }
            if (pass == 1 && places[i] == SIZE_MAX) {
                places[i] = add_joined_column(to, &table->columns[i], name);
            }
        }
    }
}

/* Sessions keep their axes, with the values of all, while that leaves few enough cells absent. */
static bool unite_axes(Table *to, const Table *from) {
    enum { MOST_CELLS_PER_CELL = 16 };
    Error too_large;
    if (!axes_correspond(to, from)) {
        return false;
    }
    axes_unite(to, from);
    return table_check_axes(to, &too_large) &&
           table_block_size(to) <= MOST_CELLS_PER_CELL * table_block_size(from);
}

static bool admit_table(Appender *appender, const Stream *from, Stream *to, Error *err) {
    OWNED size_t *places = NEW(size_t, from->table.column_count);
    if (!unite_axes(&to->table, &from->table)) {
        axes_remove(&to->table);
    }
    place_columns(appender, from, &to->table, places);
    for (size_t i = 0; i < from->table.column_count; i++) {
        const Column *own = &from->table.columns[i];
        if (to->table.axis_count > 0 && !columns_correspond(own, &to->table.columns[places[i]])) {
            axes_remove(&to->table);
        }
        to->table.columns[places[i]].is_axis |= own->is_axis;
        const char *unit = to->table.columns[places[i]].unit;
        if (own->unit[0] != '\0' && unit[0] != '\0' && own->unit != unit) {
            return FAIL(err, "column '%s' is in %s, and in an earlier file it is in %s", own->name,
                        own->unit, unit);
        }
    }
    return to->table.column_count <= MAX_COLUMNS ||
           FAIL(err, "the tables together have over %d columns", MAX_COLUMNS);
}

static bool stored_alike(const Signal *a, const Signal *b) {
    for (size_t i = 0; i < a->channel_count; i++) {
        if (a->channels[i].gain != b->channels[i].gain ||
            a->channels[i].offset != b->channels[i].offset) {
            return false;
        }
    }
    return a->type == b->type;
}

/* Signals whose gains differ are joined as values in their units. */
static bool admit_signal(const Stream *from, Signal *to, Error *err) {
    const Signal *own = &from->signal;
    if (own->rate != to->rate || own->channel_count != to->channel_count) {
        return FAIL(err, "'%s' has %zu channels at %.10g Hz, and cannot follow %zu at %.10g Hz",
                    from->name, own->channel_count, own->rate, to->channel_count, to->rate);
    }
    const bool alike = stored_alike(own, to);
    for (size_t i = 0; i < to->channel_count; i++) {
        Channel *channel = &to->channels[i];
        if (strcasecmp(own->channels[i].name, channel->name) != 0 ||
            own->channels[i].unit != channel->unit) {
            return FAIL(err, "channel %zu is %s in %s, and cannot follow %s in %s; see --channels",
                        i + 1, own->channels[i].name, own->channels[i].unit, channel->name,
                        channel->unit);
        }
        channel->gain = alike ? channel->gain : 1;
        channel->offset = alike ? channel->offset : 0;
    }
    to->type = alike ? to->type : SAMPLE_FLOAT64;
    return true;
}

static Stream *add_joined(Appender *appender, const Stream *from) {
    if (from->is_signal) {
        return catalogue_add_signal(appender->joined, from->name, &from->signal);
    }
    Stream *to = catalogue_add_table(appender->joined, from->name);
    for (size_t a = 0; a < from->table.axis_count; a++) {
        table_declare_axis(&to->table, &from->table.axes[a]);
    }
    if (appender->numbers_sessions) {
        table_add_column(&to->table, "session", "");
    }
    if (numbers_trials(appender, to)) {
        table_add_column(&to->table, "trial", "");
    }
    return to;
}

static bool admit_stream(Appender *appender, const Stream *from, Error *err) {
    Stream *to = catalogue_find(appender->joined, from->name);
    if (to == NULL) {
        to = add_joined(appender, from);
    }
    if (to->is_signal != from->is_signal) {
        return FAIL(err, "'%s' is a signal in one source and a table in another", from->name);
    }
    return from->is_signal ? admit_signal(from, &to->signal, err)
                           : admit_table(appender, from, to, err);
}

bool appender_admit(Appender *appender, const Reader *source, Error *err) {
    for (size_t i = 0; i < source->catalogue.count; i++) {
        if (!admit_stream(appender, source->catalogue.streams[i], err)) {
            return FAIL_WITHIN(err, "%s", source->name);
        }
    }
    OWNED_BY(names_free) Names keys = {0};
    OWNED_BY(names_free) Names values = {0};
    file_name_parts(source->name, &keys, &values);
    appender->has_table_files |= source->is_table;
    for (size_t i = 0; i < keys.count; i++) {
        if (!names_find(&appender->file_keys, keys.items[i], NULL)) {
            names_add(&appender->file_keys, keys.items[i]);
        }
    }
    return true;
}

void appender_complete(Appender *appender, bool names_files) {
    appender->file_keys.count = names_files ? appender->file_keys.count : 0;
    appender->routes = NEW(Route, appender->joined->count);
    appender->route_count = appender->joined->count;
    for (size_t i = 0; i < appender->joined->count; i++) {
        Stream *stream = appender->joined->streams[i];
        Table *table = &stream->table;
        if (!stream->is_signal && appender->adds_clock && !table_has(table, CLOCK_COLUMN, NULL)) {
            table_add_column(table, CLOCK_COLUMN, "");
        }
        if (appender->numbers_sessions && holds_parts_of_trials(table) &&
            !table_has(table, "source_trial", NULL)) {
            table_add_column(table, "source_trial", "");
        }
        size_t *places = appender->routes[i].file_columns = NEW(size_t, appender->file_keys.count);
        for (size_t k = 0; !stream->is_signal && k < appender->file_keys.count; k++) {
            /* In saved streams such a column tells of the original file, and is left as it is. */
            const char *key = appender->file_keys.items[k];
            if (appender->has_table_files || !table_has(table, key, &places[k]) ||
                places[k] < numbered_columns(appender, stream)) {
                places[k] = table_add_column(table, name_not_in(table, "file_", key), "");
            }
        }
    }
}

static void fill_constants(const Appender *appender, const char *path, Route *route) {
    const size_t count = route->to->table.column_count;
    RESIZE(route->constants, count);
    cells_fill(route->constants, count, CELL_MISSING);
    if (appender->numbers_sessions) {
        route->constants[SESSION_COLUMN] = (Cell)appender->setting.session;
    }
    OWNED_BY(names_free) Names keys = {0};
    OWNED_BY(names_free) Names values = {0};
    file_name_parts(path, &keys, &values);
    for (size_t i = 0, k; i < keys.count; i++) {
        if (names_find(&appender->file_keys, keys.items[i], &k)) {
            const size_t column = route->file_columns[k];
            const char *text = values.items[i];
            ColumnSpellings *spellings =
                spellings_of(appender->spellings, route->to->table.columns[column].name, count);
            route->constants[column] =
                spellings_note(spellings, text, strlen(text), cell_of_text(text));
        }
    }
}

bool appender_begin(Appender *appender, const Reader *source, SourceSession setting, Error *err) {
    appender->setting = setting;
    const Stream *trials = catalogue_find(appender->joined, "trials");
    dictionary_free(&appender->renumbering.places);
    appender->renumbering = (Renumbering){
        &source->catalogue, trials ? trials->table.rows_before + trials->table.row_count : 0};
    appender->source_name = source->name;
    appender->warned_of_stray = false;
    for (size_t i = 0; i < appender->route_count; i++) {
        Stream *to = appender->joined->streams[i];
        const Stream *from = catalogue_find(&source->catalogue, to->name);
        Route *route = &appender->routes[i];
        route->to = from != NULL ? to : NULL;
        if (from == NULL) {
            continue;
        }
        const size_t column_count = to->table.column_count;
        regrid_free(&route->regrid);
        RESIZE(route->columns, from->table.column_count);
        place_columns(appender, from, &to->table, route->columns);
        if (to->table.column_count != column_count ||
            from->signal.channel_count != to->signal.channel_count) {
            return FAIL(err, "%s has changed since it was first read", source->name);
        }
        if (to->is_signal) {
            route->converts = !stored_alike(&from->signal, &to->signal);
        } else {
            route->has_clock = table_has(&from->table, CLOCK_COLUMN, NULL);
            fill_constants(appender, source->name, route);
        }
    }
    return true;
}

static bool is_on_no_clock(const Catalogue *clocks, Interval time) {
    for (size_t i = 0; i < clocks->span_count; i++) {
        if (clocks->spans[i].time.from <= time.from && time.to < clocks->spans[i].time.to) {
            return false;
        }
    }
    return !isnan(time.from);
}

/* Gives each row the one clock of the recording that ran at all its times, if there is one. */
static void infer_clocks(Appender *appender, const Table *table, Cell *cells) {
    const Catalogue *clocks = appender->setting.clocks;
    OWNED Interval *times = NEW(Interval, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        times[row] = (Interval){NAN, NAN};
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const bool timed = column_holds_times(table->columns[i].name) && !table->columns[i].along;
        for (size_t row = 0; timed && row < table->row_count; row++) {
            const Cell time = table->columns[i].cells[row];
            times[row] = (Interval){fmin(times[row].from, time), fmax(times[row].to, time)};
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const int64_t clock = catalogue_clock_of(clocks, times[row]);
        cells[row] = clock > 0 ? (Cell)clock : CELL_MISSING;
        if (clock == 0 && !appender->warned_of_stray && is_on_no_clock(clocks, times[row])) {
            WARN("%s: row %zu is the first whose times lie outside every clock of the recording; "
                 "they must be in seconds on one of those, or be aligned",
                 appender->source_name, table_row_number(table, row));
            appender->warned_of_stray = true;
        }
    }
}

static bool fit_clocks(Appender *appender, const Route *route, const Table *from, Error *err) {
    const SourceSession *setting = &appender->setting;
    Table *to = &route->to->table;
    size_t column;
    if (!appender->adds_clock || !table_has(to, CLOCK_COLUMN, &column)) {
        return true;
    }
    Cell *cells = to->columns[column].cells;
    if (route->has_clock) {
        if (table_numbers(to, column, err) == NULL) {
            return false;
        }
    } else if (setting->is_table_file && catalogue_last_clock(setting->clocks) > 1) {
        infer_clocks(appender, from, cells);
    } else {
        cells_fill(cells, to->row_count, 1);
    }
    for (size_t row = 0; row < to->row_count; row++) {
        /* A clock that the recording lacks must not become one of the next session's. */
        const bool known =
            cells[row] >= 1 && cells[row] <= (Cell)catalogue_last_clock(setting->clocks);
        cells[row] = known ? cells[row] + (Cell)setting->clocks_before : CELL_MISSING;
    }
    return true;
}

static void mark_spellings(const Appender *appender, const Route *route, const Table *from) {
    Column *columns = route->to->table.columns;
    for (size_t i = 0; i < from->column_count; i++) {
        Column *column = &columns[route->columns[i]];
        column_inherit_spellings(column, &from->columns[i]);
        spellings_mark(appender->spellings, from->columns[i].name, column);
    }
    for (size_t k = 0; k < appender->file_keys.count; k++) {
        Column *column = &columns[route->file_columns[k]];
        spellings_mark(appender->spellings, column->name, column);
    }
}

static bool fit_rows(Appender *appender, Route *route, const Table *from, Error *err) {
    Table *to = &route->to->table;
    OWNED_BY(table_free) Table expanded = {0};
    if (from->axis_count > to->axis_count) {
        table_add_columns_of(&expanded, from);
        if (!table_expand_all(from, &expanded, err)) {
            return false;
        }
        from = &expanded;
    }
    const size_t count = from->row_count;
    OWNED bool *copied = NEW(bool, to->column_count);
    for (size_t i = 0; i < from->column_count; i++) {
        copied[route->columns[i]] = true;
    }
    table_extend(to, count, to->axis_count > 0 ? 0 : to->column_count);
    for (size_t i = 0; i < to->column_count; i++) {
        cells_fill(to->columns[i].cells, to->columns[i].along || copied[i] ? 0 : count,
                   route->constants[i]);
    }
    regrid_rows(&route->regrid, from, to, route->columns);
    mark_spellings(appender, route, from);
    for (size_t row = 0; numbers_trials(appender, route->to) && row < count; row++) {
        to->columns[TRIAL_COLUMN].cells[row] = (Cell)table_row_number(to, row);
    }
    if (appender->numbers_sessions && !numbers_trials(appender, route->to) &&
        holds_parts_of_trials(to)) {
        renumber_trials(&appender->renumbering, to, !table_has(from, "source_trial", NULL));
    }
    return fit_clocks(appender, route, from, err);
}

static bool convert_samples(Appender *appender, Frame *frame, Error *err) {
    Block *block = &frame->block;
    OWNED char *stored = NULL;
    if (block->samples == NULL) {
        const size_t size = block->count * signal_row_size(frame->signal);
        block->samples = RESIZE(stored, size);
        if (!extent_read(frame->extent, stored, size, err)) {
            return false;
        }
    }
    RESIZE(appender->values, block->count * frame->signal->channel_count);
    block_values(block, frame->signal, appender->values);
    block->samples = appender->values;
    return true;
}

bool appender_fit(Appender *appender, Frame *frame, Error *err) {
    Route *route = NULL;
    for (size_t i = 0; i < appender->route_count && route == NULL; i++) {
        const Stream *to = appender->routes[i].to;
        route = to != NULL && to->name == frame->stream ? &appender->routes[i] : NULL;
    }
    frame->block.clock += appender->setting.clocks_before;
    frame->mark.clock += appender->setting.clocks_before;
    if (route == NULL) {
        return true;
    }
    if (route->to->is_signal) {
        const bool fitted = frame->kind != FRAME_SAMPLES || !route->converts ||
                            convert_samples(appender, frame, err);
        frame->signal = &route->to->signal;
        return fitted;
    }
    const Table *from = frame->table;
    frame->table = &route->to->table;
    table_drop_rows(frame->table, frame->table->row_count);
    return frame->kind != FRAME_ROWS || from->row_count == 0 ||
           fit_rows(appender, route, from, err);
}

void appender_free(Appender *appender) {
    for (size_t i = 0; i < appender->route_count; i++) {
        regrid_free(&appender->routes[i].regrid);
        free(appender->routes[i].columns);
        free(appender->routes[i].constants);
        free(appender->routes[i].file_columns);
    }
    dictionary_free(&appender->renumbering.places);
    free(appender->routes);
    free(appender->values);
    names_free(&appender->file_keys);
}

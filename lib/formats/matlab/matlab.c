/* MATLAB files as a table, or as the trials and events of Bpod. */
#include "formats/fields.h"
#include "formats/held_tables.h"
#include "formats/matlab/flatten.h"
#include "formats/matlab/layout.h"
#include "formats/task_logs/bpod.h"

typedef struct {
    HeldTables held; /* for Bpod */
    Variables arrays;
    MatLayout layout;
} Matlab;

/* How many different variables there are of each kind. */
typedef struct {
    size_t depth;          /* the deepest nesting */
    size_t vectors;        /* or matrices, outside any element */
    size_t nested_columns; /* 1 for a vector within the elements, and more for a matrix */
    Names nested;
} VariableCounts;

static bool next(Reader *reader, Frame *frame, Error *err) {
    (void)err;
    MatLayout *layout = &((Matlab *)reader)->layout;
    Stream *trials = reader->catalogue.streams[0];
    table_drop_rows(&trials->table, trials->table.row_count);
    mat_layout_add_rows(layout, &trials->table);
    reader->progress = (double)trials->table.rows_before / (double)layout->row_count;
    *frame = trials->table.row_count > 0 ? stream_frame(trials, FRAME_ROWS)
                                         : (Frame){.kind = FRAME_CLOSE};
    return true;
}

static VariableCounts take_inventory(const Variables *arrays) {
    VariableCounts found = {0};
    OWNED_BY(dictionary_free) Dictionary paths = {0};
    for (const Variable *array = arrays->items; array < arrays->items + arrays->count; array++) {
        found.depth = size_max(found.depth, array->nesting.depth);
        if (array->nesting.depth == 0) {
            found.vectors += variable_size(array) > 1;
        } else if (dictionary_add(&paths, &array->path, sizeof array->path) == found.nested.count) {
            names_add(&found.nested, array->path);
            found.nested_columns += size_min(array->rows, array->columns);
        }
    }
    return found;
}

static void inventory_free(VariableCounts *inventory) {
    names_free(&inventory->nested);
}

/* A table of what little could be read would pass for the file's data. */
static bool report_left_out(const Matlab *self, const Names *left_out, size_t kept, Error *err) {
    const Input *input = self->held.reader.input;
    const bool chosen = self->held.reader.options.variables.count > 0;
    if (left_out->count > kept && !chosen) {
        return FAIL_IN(input, err,
                       "most of it does not fit one table, so choose with --variables; these would "
                       "be left out: %s",
                       names_join(left_out));
    }
    if (self->arrays.has_objects && kept == 0 && !chosen) {
        return FAIL_IN(input, err,
                       "its data are in objects, such as MATLAB's tables, which only MATLAB can "
                       "read; save them with writetable");
    }
    if (left_out->count > 0) {
        input_warn(input, "these do not fit the table, and are left out: %s", names_join(left_out));
    }
    if (self->arrays.has_objects) {
        input_warn(input, "objects, such as MATLAB's strings, dates and tables, are left out");
    }
    return true;
}

/* The elements are subjects or sessions if they hold columns of trials. They are trials themselves
 * if beside their single values they hold just one vector, such as the times of licks, or vectors
 * that differ in length. */
static bool lay_out(Matlab *self, Table *table, Error *err) {
    const Reader *reader = &self->held.reader;
    const ReadOptions *options = &reader->options;
    const bool sampled = !isnan(options->rate) && (options->first || options->concat);
    OWNED_BY(inventory_free) VariableCounts found = take_inventory(&self->arrays);
    const bool may_be_trials =
        found.depth > 0 && options->variables.count == 0 && found.vectors >= (sampled ? 1 : 2);
    bool stacked = !may_be_trials || (found.nested_columns >= 2 && !sampled);
    if (stacked && sampled && found.depth > 0) {
        return FAIL_IN(reader->input, err, "%s is in several pieces, and cannot be one signal",
                       names_join(&found.nested));
    }
    stacked =
        stacked && mat_layout_init(&self->layout, &self->arrays, found.depth, sampled, table, err);
    Names *left_out = &self->arrays.unread;
    if (stacked || self->arrays.count == 0) {
        return report_left_out(self, left_out, found.vectors + found.nested.count, err) &&
               (stacked || FAIL_WITHIN(err, "%s", reader->name));
    }
    mat_layout_free(&self->layout);
    table_free(table);
    if (!may_be_trials || !mat_layout_init(&self->layout, &self->arrays, 0, sampled, table, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    names_add_all(left_out, &found.nested);
    return report_left_out(self, left_out, found.vectors, err);
}

static bool rename_columns(const Matlab *self, Table *table, Error *err) {
    const Reader *reader = &self->held.reader;
    const Names *names = &reader->options.columns;
    const size_t own = self->layout.depth;
    if (names->count > 0 && own + names->count != table->column_count) {
        return FAIL_IN(reader->input, err, "it has %zu columns, and --columns names %zu",
                       table->column_count - own, names->count);
    }
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (size_t i = 0; names->count > 0 && i < table->column_count; i++) {
        table->columns[i].name =
            name_unique(&taken, i < own ? table->columns[i].name : names->items[i - own]);
    }
    return true;
}

static void release(Reader *reader) {
    Matlab *self = (Matlab *)reader;
    mat_layout_free(&self->layout);
    variables_free(&self->arrays);
}

static bool open_matlab(Reader *reader, const char *address, Error *err) {
    (void)address;
    Matlab *self = (Matlab *)reader;
    reader->release = release;
    if (!matlab_read(&self->arrays, reader, err)) {
        return false;
    }
    const char *session = reader->options.variables.count == 0 ? bpod_find(&self->arrays) : NULL;
    if (session != NULL) {
        return bpod_read(&self->held, &self->arrays, session, err) ||
               FAIL_WITHIN(err, "%s", reader->name);
    }
    reader->next = next;
    Table *table = &reader_start_table(reader)->table;
    return lay_out(self, table, err) && rename_columns(self, table, err);
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    (void)options;
    const size_t version_end = strlen("MATLAB 5.0");
    return field_starts(head, size, "MATLAB ") && size > version_end &&
           field_starts(head + version_end, size - version_end, " MAT");
}

const Format matlab_format = {
    .name = "MATLAB",
    .recognise = recognise,
    .seeks = true,
    .size = sizeof(Matlab),
    .open = open_matlab,
    .extension = "mat",
    .write = matlab_write,
};

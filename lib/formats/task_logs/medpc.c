/* MED-PC sessions as a table: their arrays side by side, or the events that one array packs. */
#include "formats/events.h"
#include "formats/fields.h"
#include "formats/held_tables.h"
#include "formats/task_logs/medpc_file.h"
#include "table/cells.h"

#include <ctype.h>
#include <strings.h>

/* What --variables asks for: C, or C(3) for one of its values, or C/4 for its records of four. */
typedef struct {
    size_t letter; /* from 0 */
    size_t width;  /* how many columns it makes */
    bool is_single;
    size_t index; /* of that single value */
} Pick;

typedef struct {
    MedFile file;
    const ReadOptions *options;
    size_t pick_count;
    Pick *picks;
} MedTable;

/* As the first session that has it saves it; NULL if none has. */
static const MedVariable *find_variable(const MedFile *file, size_t letter) {
    for (size_t s = 0; letter < MEDPC_LETTERS && s < file->count; s++) {
        if (file->sessions[s].variables[letter].present) {
            return &file->sessions[s].variables[letter];
        }
    }
    return NULL;
}

static bool refuse_name(const MedFile *file, const char *name, Error *err) {
    OWNED_BY(names_free) Names arrays = {0};
    OWNED_BY(names_free) Names singles = {0};
    for (size_t letter = 0; letter < MEDPC_LETTERS; letter++) {
        const MedVariable *variable = find_variable(file, letter);
        if (variable != NULL) {
            names_add(variable->is_array ? &arrays : &singles,
                      intern_format("%c", 'A' + (int)letter));
        }
    }
    return FAIL(err, "it has no '%s'; its arrays are %s, and its single values %s", name,
                names_join(&arrays), names_join(&singles));
}

static bool parse_pick(const MedFile *file, const char *text, Pick *pick, Error *err) {
    *pick = (Pick){(size_t)(toupper((unsigned char)text[0]) - 'A'), 1};
    const MedVariable *variable = find_variable(file, pick->letter);
    if (variable == NULL) {
        return refuse_name(file, text, err);
    }
    pick->is_single = !variable->is_array || text[1] == '(';
    if (text[1] == '\0') {
        return true;
    }
    char *end;
    *(text[1] == '(' ? &pick->index : &pick->width) = strtoul(text + 2, &end, 10);
    const bool known = text[1] == '(' ? strcmp(end, ")") == 0 : text[1] == '/' && *end == '\0';
    return (known && variable->is_array && pick->width > 0) || refuse_name(file, text, err);
}

/* These columns always come. */
static bool names_field(const char *name) {
    for (size_t field = 0; field < MEDPC_FIELDS; field++) {
        if (strcasecmp(name, medpc_field_columns[field]) == 0) {
            return true;
        }
    }
    return strcasecmp(name, "session") == 0;
}

/* Beside events, only single values make sense. */
static bool choose_variables(MedTable *plan, Error *err) {
    const Names *wanted = &plan->options->variables;
    plan->picks = NEW(Pick, size_max(wanted->count, MEDPC_LETTERS));
    for (size_t i = 0; i < wanted->count; i++) {
        if (names_field(wanted->items[i])) {
            continue;
        }
        Pick *pick = &plan->picks[plan->pick_count++];
        if (!parse_pick(&plan->file, wanted->items[i], pick, err)) {
            return false;
        }
        if (plan->options->events != NULL && !pick->is_single) {
            return FAIL_USAGE(err, "with --events, --variables takes only single values");
        }
    }
    for (size_t letter = 0;
         wanted->count == 0 && plan->options->events == NULL && letter < MEDPC_LETTERS; letter++) {
        const MedVariable *variable = find_variable(&plan->file, letter);
        if (variable != NULL) {
            plan->picks[plan->pick_count++] = (Pick){letter, 1, !variable->is_array};
        }
    }
    return true;
}

static bool has_field(const MedFile *file, size_t field) {
    for (size_t s = 0; s < file->count; s++) {
        if (file->sessions[s].fields[field] != NULL) {
            return true;
        }
    }
    return false;
}

static bool add_columns(const MedTable *plan, Table *table, Error *err) {
    table_add_column(table, "session", "");
    for (size_t field = 0; field < MEDPC_FIELDS; field++) {
        if (has_field(&plan->file, field)) {
            table_add_column(table, medpc_field_columns[field], "");
        }
    }
    OWNED_BY(dictionary_free) Dictionary taken = {0};
    for (const Pick *pick = plan->picks; pick < plan->picks + plan->pick_count; pick++) {
        const int letter = 'A' + (int)pick->letter;
        const bool whole = pick->width == 1 &&
                           !(pick->is_single && find_variable(&plan->file, pick->letter)->is_array);
        for (size_t i = 0; i < pick->width; i++) {
            const char *name = whole ? intern_format("%c", letter)
                                     : intern_format("%c_%zu", letter, pick->index + i);
            table_add_column(table, name_unique(&taken, name), "");
            if (!held_tables_check_size(0, table->column_count, err)) {
                return false;
            }
        }
    }
    return true;
}

/* A session without arrays has one row, for its single values. */
static size_t count_rows(const MedTable *plan, const MedSession *session) {
    size_t rows = 0;
    bool has_arrays = false;
    for (const Pick *pick = plan->picks; pick < plan->picks + plan->pick_count; pick++) {
        if (!pick->is_single) {
            const size_t used = session->variables[pick->letter].used;
            rows = size_max(rows, (used + pick->width - 1) / pick->width);
            has_arrays = true;
        }
    }
    return has_arrays ? rows : 1;
}

/* The last record of an array is whole, even where it ends in zeros. */
static Cell value_of(const MedSession *session, const Pick *pick, size_t row, size_t column) {
    const MedVariable *variable = &session->variables[pick->letter];
    const size_t index = pick->is_single ? pick->index : row * pick->width + column;
    const bool reached = pick->is_single || row * pick->width < variable->used;
    return reached && index < variable->count ? variable->values[index] : CELL_MISSING;
}

/* Fills in the rows from `first` on, in the columns that add_columns made from `column` on. */
static void fill_session(const MedTable *plan, size_t number, Table *table, size_t first,
                         size_t column) {
    const MedSession *session = &plan->file.sessions[number];
    const size_t count = table->row_count - first;
    cells_fill(table->columns[column++].cells + first, count, (Cell)(number + 1));
    for (size_t field = 0; field < MEDPC_FIELDS; field++) {
        const char *name = medpc_field_columns[field];
        const char *text = session->fields[field] != NULL ? session->fields[field] : "";
        if (column < table->column_count && strcmp(table->columns[column].name, name) == 0) {
            ColumnSpellings *spellings = spellings_of(plan->options->spellings, name, MEDPC_FIELDS);
            cells_fill(table->columns[column++].cells + first, count,
                       spellings_note(spellings, text, strlen(text), cell_of_text(text)));
        }
    }
    for (const Pick *pick = plan->picks; pick < plan->picks + plan->pick_count; pick++) {
        for (size_t i = 0; i < pick->width; i++, column++) {
            for (size_t row = 0; row < count; row++) {
                table->columns[column].cells[first + row] = value_of(session, pick, row, i);
            }
        }
    }
}

/* In 125.620, the time is 125 ticks and the code is 620. A plain zero is an unused place. */
static void add_events(const MedVariable *packed, double tick, Table *table) {
    const double scale = pow(10, packed->decimals);
    const Cell source = cell_label("code");
    for (size_t i = 0; i < packed->count; i++) {
        const double ticks = floor(packed->values[i]);
        if (packed->values[i] > 0) {
            const size_t row = table_add_rows(table, 1);
            const Cell cells[] = {round(1e6 * ticks * tick) / 1e6,
                                  round((packed->values[i] - ticks) * scale), 0, source};
            for (size_t c = 0; c < COUNT_OF(cells); c++) {
                table->columns[c].cells[row] = cell_of_number(cells[c]);
            }
        }
    }
}

static bool find_packed(const MedTable *plan, Pick *packed, Error *err) {
    const ReadOptions *options = plan->options;
    if (!parse_pick(&plan->file, options->events, packed, err)) {
        return false;
    }
    if (packed->is_single || packed->width > 1) {
        return FAIL_USAGE(err, "--events takes the letter of an array");
    }
    return options->tick > 0 ||
           FAIL_USAGE(err, "--events needs --tick, the seconds in each unit of its times, as the "
                           "program counts them");
}

static bool make_table(const MedTable *plan, Catalogue *catalogue, Error *err) {
    const bool unpacks = plan->options->events != NULL;
    Table *table = &catalogue_add_table(catalogue, unpacks ? "events" : "trials")->table;
    Pick packed = {0};
    if (unpacks) {
        events_start_table(table, false);
    }
    const size_t own_columns = table->column_count;
    if ((unpacks && !find_packed(plan, &packed, err)) || !add_columns(plan, table, err)) {
        return false;
    }
    for (size_t s = 0; s < plan->file.count; s++) {
        const MedSession *session = &plan->file.sessions[s];
        const size_t first = table->row_count;
        const size_t rows =
            unpacks ? session->variables[packed.letter].count : count_rows(plan, session);
        if (!held_tables_check_size(first + rows, table->column_count, err)) {
            return false;
        }
        if (unpacks) {
            add_events(&session->variables[packed.letter], plan->options->tick, table);
        } else {
            table_add_rows(table, rows);
        }
        if (table->row_count > first) {
            fill_session(plan, s, table, first, own_columns);
        }
    }
    return true;
}

static void plan_free(MedTable *plan) {
    medpc_file_free(&plan->file);
    free(plan->picks);
}

static bool open_medpc(Reader *reader, const char *address, Error *err) {
    (void)address;
    OWNED_BY(line_reader_free) LineReader lines = {0};
    OWNED_BY(plan_free) MedTable plan = {.options = &reader->options};
    if (!line_reader_init(&lines, reader->input, reader->options.encoding, err) ||
        !medpc_file_read(&plan.file, &lines, err)) {
        return false;
    }
    if (plan.file.count == 0) {
        return FAIL_IN(reader->input, err, "it has no session");
    }
    if (!choose_variables(&plan, err) || !make_table(&plan, &reader->catalogue, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    held_tables_start((HeldTables *)reader);
    return true;
}

static bool recognise(const unsigned char *head, size_t size, const ReadOptions *options) {
    enum { HEADER_BYTES = 1024 };
    (void)options;
    const size_t start = text_start(head, size);
    head += start;
    size = size_min(size - start, HEADER_BYTES);
    const bool opens = field_starts(head, size, "File:") ||
                       field_starts(head, size, "Start Date:") || field_starts(head, size, "BOX:");
    return opens && (field_contains(head, size, "MSN:") || field_contains(head, size, "\\MED-PC"));
}

const Format medpc_format = {
    .name = "MED-PC",
    .recognise = recognise,
    .size = sizeof(HeldTables),
    .open = open_medpc,
};

/* One sheet of an Excel workbook, as a table. */
#include "base/limits.h"
#include "formats/records/rows.h"
#include "formats/xlsx/merges.h"
#include "formats/xlsx/sheet.h"

typedef struct {
    Reader reader;
    Workbook workbook;
    SheetReader sheet;
    RecordRows rows;
    Merges merges;
} Xlsx;

static bool add_record(void *context, const Record *record, Error *err) {
    Xlsx *self = context;
    RecordRows *rows = &self->rows;
    return merges_find(&self->merges, record, self->sheet.width, rows->latest_line, &rows->merged,
                       err) &&
           record_rows_add(rows, record, err);
}

static bool next(Reader *reader, Frame *frame, Error *err) {
    Xlsx *self = (Xlsx *)reader;
    XmlPart *part = &self->sheet.part;
    Table *table = &self->rows.trials->table;
    table_drop_rows(table, table->row_count);
    while (table->row_count == 0 && !part->ended) {
        /* Some twenty bytes can make a row, however many columns that has. */
        if (!xml_part_read(part, 20 * (size_t)MAX_BATCH_CELLS / table->column_count, err)) {
            return FAIL_WITHIN(err, "%s", reader->name);
        }
    }
    if (table->row_count == 0) {
        record_rows_finish(&self->rows);
    }
    reader->progress = (double)part->done / (double)(part->size + 1);
    *frame = record_rows_frame(&self->rows);
    return true;
}

/* What the first rows of a sheet show. */
typedef struct {
    RecordSample sample;
    DecimalMark decimal;
    size_t margin;
} Preview;

static void preview_free(Preview *preview) {
    record_sample_free(&preview->sample);
}

/* Reads by the preview's decimal mark and margin, and then sets them to what the rows suggest. */
static bool preview_sheet(const Workbook *workbook, size_t index, Preview *preview, Error *err) {
    RecordSample *sample = &preview->sample;
    OWNED_BY(sheet_reader_close)
    SheetReader sheet = {workbook, record_sample_add, sample, preview->decimal, preview->margin};
    record_sample_free(sample);
    bool ok = sheet_reader_open(&sheet, &workbook->sheets[index], err);
    while (ok && !sheet.part.ended) {
        ok = xml_part_read(&sheet.part, SIZE_MAX, err);
    }
    if (preview->decimal == DECIMAL_UNKNOWN) {
        const bool comma = sheet.votes[DECIMAL_COMMA] > sheet.votes[DECIMAL_POINT];
        preview->decimal = comma ? DECIMAL_COMMA : DECIMAL_POINT;
    }
    preview->margin = sample->count > 0 ? sheet.leftmost : 0;
    return ok || sample->count == SAMPLED_RECORDS;
}

typedef enum { HOLDS_NOTHING, HOLDS_NOTES, HOLDS_TABLE } SheetContent;

/* Notes are a column of texts. A sheet that cannot be read is left for its reader to explain. */
static SheetContent content_of(const Workbook *workbook, size_t index) {
    OWNED_BY(preview_free) Preview preview = {0};
    const RecordSample *sample = &preview.sample;
    Error ignored;
    if (workbook->sheets[index].hidden) {
        return HOLDS_NOTHING;
    }
    if (!preview_sheet(workbook, index, &preview, &ignored)) {
        return HOLDS_TABLE;
    }
    for (size_t r = 1; r < sample->count; r++) {
        const Record *record = &sample->records[r];
        if (record->filled > 1 || record_count_numbers(record, DECIMAL_POINT) > 0) {
            return HOLDS_TABLE;
        }
    }
    return sample->count > 0 ? HOLDS_NOTES : HOLDS_NOTHING;
}

static Names names_of_sheets(const Workbook *workbook) {
    Names names = {0};
    for (size_t i = 0; i < workbook->sheet_count; i++) {
        names_add(&names, workbook->sheets[i].name);
    }
    return names;
}

/* By its name or, failing that, its place among the tabs. */
static bool find_sheet(const Names *names, const char *wanted, size_t *index, Error *err) {
    if (names_find_loosely(names, wanted, index)) {
        return true;
    }
    char *end;
    *index = strtoul(wanted, &end, 10) - 1;
    return (*end == '\0' && *index < names->count) ||
           FAIL(err, "it has no sheet '%s'; it has %s", wanted, names_join(names));
}

/* A study may have a sheet for each animal, and must not quietly lose all but one. */
static bool choose_sheet(const Xlsx *self, size_t *index, Error *err) {
    const Workbook *workbook = &self->workbook;
    OWNED_BY(names_free) Names names = names_of_sheets(workbook);
    if (self->reader.options.sheet != NULL) {
        return find_sheet(&names, self->reader.options.sheet, index, err);
    }
    OWNED_BY(names_free) Names filled = {0};
    SheetContent best = HOLDS_NOTHING;
    for (size_t i = 0; i < workbook->sheet_count; i++) {
        const SheetContent content = content_of(workbook, i);
        if (content != HOLDS_NOTHING) {
            names_add(&filled, workbook->sheets[i].name);
        }
        *index = content > best ? i : *index;
        best = content > best ? content : best;
    }
    if (filled.count > 1) {
        input_warn(self->reader.input, "of the sheets %s, only '%s' is read; choose with --sheet",
                   names_join(&filled), workbook->sheets[*index].name);
    }
    return filled.count > 0 ||
           FAIL(err, "no sheet that it shows has any data; it has %s", names_join(&names));
}

static void release(Reader *reader) {
    Xlsx *self = (Xlsx *)reader;
    sheet_reader_close(&self->sheet);
    record_rows_free(&self->rows);
    merges_free(&self->merges);
    workbook_free(&self->workbook);
}

static bool open_xlsx(Reader *reader, const char *address, Error *err) {
    (void)address;
    Xlsx *self = (Xlsx *)reader;
    reader->next = next;
    reader->release = release;
    const Workbook *workbook = &self->workbook;
    OWNED_BY(preview_free) Preview preview = {.decimal = reader->options.decimal};
    size_t index = 0;
    /* The second preview is by the decimal mark and the margin that the first has found. */
    if (!workbook_open(&self->workbook, reader->input, err) || !choose_sheet(self, &index, err) ||
        !preview_sheet(workbook, index, &preview, err) ||
        !preview_sheet(workbook, index, &preview, err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    self->rows = (RecordRows){reader, preview.decimal};
    if (!record_rows_start(&self->rows, &preview.sample, err)) {
        return false;
    }
    self->merges = (Merges){workbook, &workbook->sheets[index], preview.margin};
    self->sheet = (SheetReader){workbook,       add_record,
                                self,           preview.decimal,
                                preview.margin, .width = self->rows.trials->table.column_count};
    return sheet_reader_open(&self->sheet, &workbook->sheets[index], err) ||
           FAIL_WITHIN(err, "%s", reader->name);
}

const Format xlsx_format = {
    .name = "Excel .xlsx",
    .signature = "PK\3\4",
    .seeks = true,
    .size = sizeof(Xlsx),
    .open = open_xlsx,
};

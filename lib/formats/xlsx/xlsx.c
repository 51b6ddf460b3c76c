/* One sheet of an Excel workbook, as a table. */
#include "base/limits.h"
#include "formats/records/rows.h"
#include "formats/xlsx/sheet.h"

typedef struct {
    Reader reader;
    Workbook workbook;
    SheetReader sheet;
    RecordRows rows;
} Xlsx;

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

static bool take_sample(const Xlsx *self, const Worksheet *worksheet, RecordSample *sample,
                        Error *err) {
    OWNED_BY(sheet_reader_close)
    SheetReader sheet = {&self->workbook, record_sample_add, sample, self->sheet.decimal_mark};
    bool ok = sheet_reader_open(&sheet, worksheet, err);
    while (ok && !sheet.part.ended) {
        ok = xml_part_read(&sheet.part, SIZE_MAX, err);
    }
    return ok || sample->count == SAMPLED_RECORDS;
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

static bool choose_sheet(Xlsx *self, size_t *index, RecordSample *sample, Error *err) {
    const Workbook *workbook = &self->workbook;
    const char *wanted = self->reader.options.sheet;
    OWNED_BY(names_free) Names names = names_of_sheets(workbook);
    if (wanted != NULL) {
        return find_sheet(&names, wanted, index, err) &&
               take_sample(self, &workbook->sheets[*index], sample, err);
    }
    for (*index = 0; *index < workbook->sheet_count; ++*index) {
        const Worksheet *worksheet = &workbook->sheets[*index];
        if (!worksheet->hidden && !take_sample(self, worksheet, sample, err)) {
            return false;
        }
        if (sample->count > 0) {
            return true;
        }
    }
    return FAIL(err, "no sheet that it shows has any data; it has %s", names_join(&names));
}

/* A study may have a sheet for each animal, and must not quietly lose all but one. */
static void mention_others(const Xlsx *self, size_t chosen) {
    const Workbook *workbook = &self->workbook;
    OWNED_BY(names_free) Names others = {0};
    for (size_t i = chosen + 1; self->reader.options.sheet == NULL && i < workbook->sheet_count;
         i++) {
        OWNED_BY(record_sample_free) RecordSample sample = {0};
        Error ignored;
        if (!workbook->sheets[i].hidden &&
            (!take_sample(self, &workbook->sheets[i], &sample, &ignored) || sample.count > 0)) {
            names_add(&others, workbook->sheets[i].name);
        }
    }
    if (others.count > 0) {
        input_warn(self->reader.input, "the sheet '%s' is read, and not %s; choose with --sheet",
                   workbook->sheets[chosen].name, names_join(&others));
    }
}

static void release(Reader *reader) {
    Xlsx *self = (Xlsx *)reader;
    sheet_reader_close(&self->sheet);
    record_rows_free(&self->rows);
    workbook_free(&self->workbook);
}

static bool open_xlsx(Reader *reader, const char *address, Error *err) {
    (void)address;
    Xlsx *self = (Xlsx *)reader;
    reader->next = next;
    reader->release = release;
    OWNED_BY(record_sample_free) RecordSample sample = {0};
    size_t index;
    /* The mark concerns only numbers that were typed as text. */
    const bool comma = reader->options.decimal == DECIMAL_COMMA;
    self->rows = (RecordRows){reader, comma ? DECIMAL_COMMA : DECIMAL_POINT};
    self->sheet = (SheetReader){&self->workbook, record_rows_add, &self->rows, comma ? ',' : '.'};
    if (!workbook_open(&self->workbook, reader->input, err) ||
        !choose_sheet(self, &index, &sample, err) ||
        !sheet_reader_open(&self->sheet, &self->workbook.sheets[index], err)) {
        return FAIL_WITHIN(err, "%s", reader->name);
    }
    if (!record_rows_start(&self->rows, &sample, err)) {
        return false;
    }
    mention_others(self, index);
    self->sheet.width = self->rows.trials->table.column_count;
    return true;
}

const Format xlsx_format = {
    .name = "Excel .xlsx",
    .signature = "PK\3\4",
    .seeks = true,
    .size = sizeof(Xlsx),
    .open = open_xlsx,
};

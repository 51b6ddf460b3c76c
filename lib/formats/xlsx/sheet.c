#include "formats/xlsx/sheet.h"

#include "base/limits.h"
#include "base/scalar.h"

static bool is(const char *name, const char *other) {
    return name[0] == other[0] && strcmp(name, other) == 0;
}

size_t sheet_column_of(const char *reference) {
    size_t column = 0;
    for (; *reference >= 'A' && *reference <= 'Z' && column <= MAX_COLUMNS; reference++) {
        column = 26 * column + (size_t)(*reference - 'A' + 1);
    }
    return column - 1;
}

static bool bad_cell(const SheetReader *sheet, const char *fault, Error *err) {
    char letters[8] = {0};
    char *first = letters + sizeof letters - 1;
    for (size_t rest = sheet->column + 1; rest > 0 && first > letters; rest = (rest - 1) / 26) {
        *--first = (char)('A' + (rest - 1) % 26);
    }
    return FAIL(err, "cell %s%zu %s", first, sheet->record.line, fault);
}

static bool start_cell(SheetReader *sheet, const char **attributes, Error *err) {
    const Buffer *styles = &sheet->workbook->styles;
    const char *reference = xml_attribute(attributes, "r");
    const char *type = xml_attribute(attributes, "t");
    const char *style = xml_attribute(attributes, "s");
    const size_t index = style != NULL ? strtoul(style, NULL, 10) : 0;
    sheet->column = reference != NULL ? sheet_column_of(reference) : sheet->column + 1;
    sheet->style = index < styles->size ? (NumberStyle)styles->bytes[index] : SHOWS_NUMBER;
    strncpy(sheet->type, type != NULL ? type : "n", sizeof sheet->type - 1);
    sheet->in_cell = true;
    sheet->has_formula = sheet->has_value = false;
    sheet->value.text.size = 0;
    return ((sheet->record.count == 0 || sheet->column >= sheet->margin + sheet->record.count) &&
            sheet->column < MAX_COLUMNS) ||
           bad_cell(sheet, "is out of place", err);
}

static bool start_element(void *context, const char *name, const char **attributes, Error *err) {
    SheetReader *sheet = context;
    if (is(name, "c")) {
        return start_cell(sheet, attributes, err);
    }
    if (is(name, "row")) {
        const char *number = xml_attribute(attributes, "r");
        const size_t after = sheet->record.line + 1;
        const size_t line = number != NULL ? strtoul(number, NULL, 10) : after;
        record_clear(&sheet->record, line);
        sheet->column = SIZE_MAX;
        return (line >= after && line <= INT32_MAX) || FAIL(err, "row %zu is out of place", line);
    }
    rich_text_start(&sheet->value, name);
    return true;
}

/* A date gets its text, and any other number the decimal mark of the texts. */
static void respell_number(SheetReader *sheet) {
    Buffer *text = &sheet->value.text;
    double number;
    if (sheet->style != SHOWS_NUMBER && number_parse(text->bytes, text->size, &number)) {
        const size_t size = text->size;
        text->size = 0;
        if (serial_date_write(text, number, sheet->style, sheet->workbook->from_1904)) {
            return;
        }
        text->size = size;
    }
    char *point = memchr(text->bytes, '.', text->size);
    if (point != NULL && sheet->decimal == DECIMAL_COMMA) {
        *point = ',';
    }
}

/* From 2024-01-02T13:04:05 to the form that other dates are given in. */
static void respell_date(Buffer *text) {
    const size_t date = strcspn(buffer_text(text), "T");
    if (date < text->size) {
        text->bytes[date] = ' ';
        const bool midnight =
            text->bytes[date + 1 + strspn(text->bytes + date + 1, "0:.Z")] == '\0';
        text->size = midnight ? date : text->size;
    }
}

static bool pad_record(Record *record, size_t count, Error *err) {
    bool ok = true;
    while (ok && record->count < count) {
        ok = record_add_field(record, "", 0, err);
    }
    return ok;
}

static bool end_cell(SheetReader *sheet, Error *err) {
    const Workbook *workbook = sheet->workbook;
    Buffer *value = &sheet->value.text;
    sheet->in_cell = false;
    if (value->size == 0) {
        return !sheet->has_formula || (sheet->has_value && is(sheet->type, "str")) ||
               bad_cell(sheet,
                        "has a formula without its result; open the file in a spreadsheet "
                        "and save it",
                        err);
    }
    if (is(sheet->type, "n")) {
        respell_number(sheet);
    } else if (is(sheet->type, "d")) {
        respell_date(value);
    }
    const char *text = buffer_text(value);
    if (is(sheet->type, "s")) {
        const size_t index = strtoul(text, NULL, 10);
        if (index >= workbook->string_count) {
            return bad_cell(sheet, "refers to a text that the file lacks", err);
        }
        text = workbook->strings.bytes + workbook->string_starts[index];
    }
    if (sheet->column < sheet->margin) {
        return bad_cell(sheet, "lies to the left of the table; name its column", err);
    }
    sheet->leftmost = size_min(sheet->leftmost, sheet->column);
    if (!is(sheet->type, "n")) {
        sheet->votes[locale_number_evidence(text, strlen(text), '\0')]++;
    }
    return pad_record(&sheet->record, sheet->column - sheet->margin, err) &&
           record_add_field(&sheet->record, text, strlen(text), err);
}

static bool end_element(void *context, const char *name, const char *text, Error *err) {
    SheetReader *sheet = context;
    if (!sheet->in_cell) {
        return !is(name, "row") || sheet->record.filled == 0 ||
               (pad_record(&sheet->record, sheet->width, err) &&
                sheet->take(sheet->context, &sheet->record, err));
    }
    if (is(name, "c")) {
        return end_cell(sheet, err);
    }
    if (is(name, "v")) {
        sheet->has_value = true;
        escaped_text_add(&sheet->value.text, text);
    } else if (is(name, "f")) {
        sheet->has_formula = true;
    } else {
        rich_text_end(&sheet->value, name, text);
    }
    return sheet->value.text.size <= MAX_LABEL_BYTES || bad_cell(sheet, "has over 1 MiB", err);
}

bool sheet_reader_open(SheetReader *sheet, const Worksheet *worksheet, Error *err) {
    sheet->leftmost = SIZE_MAX;
    return xml_part_open(&sheet->part, sheet->workbook->package, worksheet->part,
                         (XmlHandlers){start_element, end_element}, sheet, err);
}

void sheet_reader_close(SheetReader *sheet) {
    xml_part_close(&sheet->part);
    record_free(&sheet->record);
    buffer_free(&sheet->value.text);
}

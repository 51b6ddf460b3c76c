#include "formats/spellings.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <ctype.h>

enum {
    TABLE_VALUES = 1 << 16, /* that are remembered, shared among a table's columns... */
    FEWEST_VALUES = 256,    /* ...of which each has at least this many */
};

static const char *key_of(const char *column) {
    return cell_name(cell_lowered(cell_label(column)));
}

ColumnSpellings *spellings_of(Spellings *spellings, const char *column, size_t column_count) {
    if (spellings == NULL) {
        return NULL;
    }
    const char *key = key_of(column);
    const size_t known = spellings->names.count;
    const size_t index = dictionary_add(&spellings->names, key, strlen(key));
    if (index == known) {
        RESIZE(spellings->columns, known + 1);
        ColumnSpellings *added = spellings->columns[index] = NEW(ColumnSpellings, 1);
        added->room = size_max(TABLE_VALUES / column_count, FEWEST_VALUES);
        added->prefix = names_find_loosely(&spellings->labelled, key, &(size_t){0}) ? key : NULL;
    }
    return spellings->columns[index];
}

/* What could make a name of a number. A sign, the decimal mark, and the .0 that pandas gives to
 * whole numbers cannot. */
typedef struct {
    size_t leading_zeros;
    size_t trailing_zeros;
    size_t exponent_length;
} Padding;

static Padding padding_of(const char *text) {
    text += strspn(text, "+-");
    const char *end = text + strcspn(text, "eE");
    Padding padding = {.exponent_length = strlen(end)};
    while (text[padding.leading_zeros] == '0' &&
           isdigit((unsigned char)text[padding.leading_zeros + 1])) {
        padding.leading_zeros++;
    }
    const char *last = end;
    while (last > text && last[-1] == '0') {
        last--;
    }
    const char *mark = strpbrk(text, ".,");
    if (mark != NULL && mark < last && isdigit((unsigned char)last[-1])) {
        padding.trailing_zeros = (size_t)(end - last);
    }
    return padding;
}

static bool padded_alike(const char *a, const char *b) {
    const Padding one = padding_of(a);
    const Padding other = padding_of(b);
    return memcmp(&one, &other, sizeof one) == 0;
}

static void list_if_padded(ColumnSpellings *column, const char *spelling) {
    if (column->values.count > MOST_LISTED) {
        column->padded = column->padded != NULL ? intern(PADDED_UNKNOWN) : NULL;
    } else if (!padded_alike(spelling, "1")) {
        column->padded =
            intern_format("%s%s ", column->padded != NULL ? column->padded : "", spelling);
    }
}

static void remember(ColumnSpellings *column, const char *text, size_t size, Cell cell) {
    Spelling spelling = {0};
    memcpy(spelling, text, size);
    const uint64_t key = cell_key(cell);
    const size_t known = column->values.count;
    const size_t index = dictionary_add(&column->values, &key, sizeof key);
    if (index == known) {
        RESERVE(column->first, column->capacity, known + 1);
        memcpy(column->first[index], spelling, sizeof spelling);
        column->room--;
        list_if_padded(column, spelling);
    } else if (memcmp(column->first[index], spelling, sizeof spelling) != 0 &&
               !padded_alike(column->first[index], spelling)) {
        column->clash = intern_format("%s and %s", column->first[index], spelling);
        column->room = 0;
    }
}

Cell spellings_note_number(ColumnSpellings *column, const char *text, size_t size, Cell cell) {
    if (column->prefix != NULL) {
        return cell_label(intern_format("%s_%.*s", column->prefix, (int)size, text));
    }
    if (!isalpha((unsigned char)text[0])) { /* as in true */
        remember(column, text, size, cell);
    }
    return cell;
}

void spellings_note_saved(ColumnSpellings *column, const char *padded, Cell number) {
    char plain[NUMBER_TEXT_SIZE];
    const char *text = plain;
    size_t size = number_format(number, plain);
    for (size_t length; *padded != '\0'; padded += length + (padded[length] != '\0')) {
        double value;
        length = strcspn(padded, " ");
        if ((number_parse(padded, length, &value) || decimal_read(padded, length, ',', &value)) &&
            value == number) {
            text = padded;
            size = length;
        }
    }
    if (column->room > 0 && size <= LONGEST_SPELLING &&
        (text != plain || padded_alike(text, "1"))) {
        remember(column, text, size, number);
    }
}

void spellings_mark(const Spellings *spellings, const char *name, Column *column) {
    size_t index;
    const char *key = spellings != NULL && spellings->names.count > 0 ? key_of(name) : NULL;
    if (key != NULL && dictionary_find(&spellings->names, key, strlen(key), &index)) {
        const ColumnSpellings *found = spellings->columns[index];
        column_inherit_spellings(column, &(Column){.clash = found->clash, .padded = found->padded});
    }
}

void spellings_free(Spellings *spellings) {
    for (size_t i = 0; i < spellings->names.count; i++) {
        dictionary_free(&spellings->columns[i]->values);
        free(spellings->columns[i]->first);
        free(spellings->columns[i]);
    }
    free(spellings->columns);
    dictionary_free(&spellings->names);
    names_free(&spellings->labelled);
}

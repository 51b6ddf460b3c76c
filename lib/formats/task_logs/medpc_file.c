#include "formats/task_logs/medpc_file.h"

#include "base/number.h"
#include "base/scalar.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MOST_SESSIONS = 1 << 16 };

/* What a program stores after an array's last value. */
static const double SEAL = -987.987;

static const char *const FIELD_KEYS[MEDPC_FIELDS] = {"Start Date", "End Date", "Subject",
                                                     "Experiment", "Group",    "Box",
                                                     "Start Time", "End Time", "MSN"};
const char *const medpc_field_columns[MEDPC_FIELDS] = {
    "date", "end_date", "subject", "experiment", "group", "box", "started", "ended", "program"};

typedef struct {
    MedFile *file;
    MedVariable *array; /* that is being read */
    size_t index;       /* of its next value */
} MedParser;

/* Ends the word that starts here with a NUL, gives it a decimal point, and returns what follows. */
static char *cut_word(char *word, size_t *size, int *decimals) {
    char *end = word;
    const char *mark = NULL;
    for (; *end != '\0' && *end != ' ' && *end != '\t'; end++) {
        if (*end == '.' || *end == ',') {
            *end = '.';
            mark = end;
        }
    }
    *size = (size_t)(end - word);
    /* In a narrow format, the later and larger values lose decimals. */
    *decimals = mark != NULL && end - mark - 1 > *decimals ? (int)(end - mark - 1) : *decimals;
    while (*end == ' ' || *end == '\t') {
        *end++ = '\0';
    }
    return end;
}

/* The text has been trimmed. */
static bool add_values(MedParser *parser, MedVariable *variable, char *text, Error *err) {
    while (*text != '\0') {
        const char *word = text;
        size_t size;
        double value;
        text = cut_word(text, &size, &variable->decimals);
        if (!number_parse(word, size, &value)) {
            return FAIL(err, "'%.40s' is not a number", word);
        }
        parser->index++;
        variable->sealed = variable->sealed || (variable->is_array && value == SEAL);
        if (!variable->sealed) {
            RESERVE(variable->values, variable->capacity, variable->count + 1);
            variable->values[variable->count++] = value;
        }
    }
    return true;
}

static bool start_session(MedParser *parser, Error *err) {
    MedFile *file = parser->file;
    if (file->count == MOST_SESSIONS) {
        return FAIL(err, "the file has over %d sessions", MOST_SESSIONS);
    }
    RESERVE(file->sessions, file->capacity, file->count + 1);
    file->sessions[file->count++] = (MedSession){0};
    parser->array = NULL;
    return true;
}

static bool start_variable(MedParser *parser, MedSession *session, char letter, char *value,
                           Error *err) {
    MedVariable *variable = &session->variables[letter - 'A'];
    if (variable->present) {
        return FAIL(err, "%c comes twice in one session", letter);
    }
    *variable = (MedVariable){.present = true, .is_array = value[0] == '\0'};
    parser->array = variable->is_array ? variable : NULL;
    parser->index = 0;
    return add_values(parser, variable, value, err) &&
           (variable->count <= 1 || FAIL(err, "%c has several values on its line", letter));
}

static void set_field(MedSession *session, const char *key, const char *value) {
    for (size_t i = 0; i < MEDPC_FIELDS; i++) {
        session->fields[i] =
            strcasecmp(key, FIELD_KEYS[i]) == 0 ? intern(value) : session->fields[i];
    }
}

/* A condensed header has two lines:
 *     BOX:  1 SUBJECT:      E1 EXPERIMENT: ONE GROUP:        2 MSN:    FR5
 *     START: 01/31/09  11:23:37  END: 01/31/09  17:25:18
 * They are read from the right, with the first key already cut off. */
static void take_condensed(MedSession *session, const char *first_key, char *text) {
    static const char *const keys[] = {"MSN", "GROUP", "EXPERIMENT", "SUBJECT", "END", NULL};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *key = keys[i] != NULL ? keys[i] : first_key;
        char *at = keys[i] != NULL ? strstr(text, intern_format("%s:", key)) : text;
        if (at == NULL) {
            continue;
        }
        char *value = text_trim(keys[i] != NULL ? at + strlen(key) + 1 : at);
        if (strcmp(key, "START") == 0 || strcmp(key, "END") == 0) {
            set_field(session, intern_format("%s Date", key), strsep(&value, " "));
            set_field(session, intern_format("%s Time", key),
                      value != NULL ? text_trim(value) : "");
        } else {
            set_field(session, key, value);
        }
        *at = '\0';
    }
}

static bool take_line(MedParser *parser, char *line, Error *err) {
    char *value = line;
    const char *key = strsep(&value, ":");
    /* A backslash starts an operator's comment. */
    if (key[0] == '\0' || key[0] == '\\' || strcmp(key, "File") == 0) {
        return true;
    }
    const bool condensed =
        value != NULL && strcmp(key, "BOX") == 0 && strstr(value, "MSN:") != NULL;
    if ((condensed || strcasecmp(key, FIELD_KEYS[0]) == 0) && !start_session(parser, err)) {
        return false;
    }
    if (value == NULL || parser->file->count == 0) {
        return FAIL(err, "it is not in MED-PC's annotated format; have MED-PC save that, and not a "
                         "stripped one");
    }
    MedSession *session = &parser->file->sessions[parser->file->count - 1];
    value = text_trim(value);
    if (isdigit((unsigned char)key[0])) {
        if (parser->array == NULL || strtoul(key, NULL, 10) != parser->index) {
            return FAIL(err, "the index %.20s does not follow from the lines above it", key);
        }
        return add_values(parser, parser->array, value, err);
    }
    if (key[0] >= 'A' && key[0] <= 'Z' && key[1] == '\0') {
        return start_variable(parser, session, key[0], value, err);
    }
    parser->array = NULL;
    if (condensed || strcmp(key, "START") == 0) {
        take_condensed(session, key, value);
    } else {
        set_field(session, key, value);
    }
    return true;
}

static size_t count_to_last_nonzero(const MedVariable *array) {
    size_t count = array->count;
    while (count > 0 && array->values[count - 1] == 0) {
        count--;
    }
    return count;
}

/* Times only rise, so the zeros after them are not times. */
static bool holds_times(const MedVariable *array, size_t count) {
    enum { FEWEST_RISES = 3 };
    size_t rises = 0;
    for (size_t i = 1; i < count; i++) {
        if (array->values[i] < array->values[i - 1]) {
            return false;
        }
        rises += array->values[i] > array->values[i - 1];
    }
    return rises >= FEWEST_RISES;
}

static bool has_zero(const MedVariable *array, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (array->values[i] == 0) {
            return true;
        }
    }
    return false;
}

/* An array that is not sealed is saved at its declared size. Its last zeros may be data, as
 * unrewarded trials are, so arrays of one size are cut where the last of them ends: if one of them
 * has no other zero, or if more zeros follow than a session would end with. */
static size_t count_used(const MedSession *session, const MedVariable *array) {
    enum { LONGEST_ZEROS = 20, FEWEST_TELLING = 4 };
    const MedVariable *const end = session->variables + MEDPC_LETTERS;
    size_t used = count_to_last_nonzero(array);
    if (holds_times(array, used)) {
        return used;
    }
    for (const MedVariable *other = session->variables; other < end; other++) {
        if (other->is_array && other->count == array->count) {
            used = size_max(used, other->sealed ? other->count : count_to_last_nonzero(other));
        }
    }
    bool padded = array->count - used > LONGEST_ZEROS;
    for (const MedVariable *other = session->variables; other < end; other++) {
        padded = padded || (other->is_array && other->count == array->count &&
                            used >= FEWEST_TELLING && !has_zero(other, used));
    }
    return padded ? used : array->count;
}

static void find_padding(MedSession *session) {
    for (size_t i = 0; i < MEDPC_LETTERS; i++) {
        MedVariable *variable = &session->variables[i];
        variable->used = variable->is_array && !variable->sealed ? count_used(session, variable)
                                                                 : variable->count;
    }
}

bool medpc_file_read(MedFile *file, LineReader *lines, Error *err) {
    MedParser parser = {file};
    for (char *line; line_reader_next(lines, &line, err);) {
        if (line == NULL) {
            for (size_t i = 0; i < file->count; i++) {
                find_padding(&file->sessions[i]);
            }
            return true;
        }
        if (!take_line(&parser, line, err)) {
            return FAIL_WITHIN(err, "%s, line %zu", lines->decoder.input->name, lines->number);
        }
    }
    return false;
}

void medpc_file_free(MedFile *file) {
    for (size_t s = 0; s < file->count; s++) {
        for (size_t i = 0; i < MEDPC_LETTERS; i++) {
            free(file->sessions[s].variables[i].values);
        }
    }
    free(file->sessions);
}

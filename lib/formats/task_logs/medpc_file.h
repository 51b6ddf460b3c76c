/* The annotated text that MED-PC saves. Each session has lines such as "Subject: 7", then variables
 * named by a letter. "A: 6.000" is a single value, and "C:" starts an array, each of whose lines
 * gives the index of its first value:
 *
 *     C:
 *          0:        1.000        2.000        1.000
 */
#pragma once

#include "formats/task_logs/line_reader.h"

enum { MEDPC_LETTERS = 26, MEDPC_FIELDS = 9 };

/* The columns that the header's fields become. */
extern const char *const medpc_field_columns[MEDPC_FIELDS];

typedef struct {
    bool present;
    bool is_array;
    bool sealed;  /* the program marked its end, so that no zeros pad it */
    int decimals; /* as they were printed */
    size_t count;
    size_t used; /* of those; the rest are zeros that the program never reached */
    size_t capacity;
    double *values;
} MedVariable;

typedef struct {
    const char *fields[MEDPC_FIELDS]; /* interned; NULL when absent */
    MedVariable variables[MEDPC_LETTERS];
} MedSession;

/* Starts as {0}. */
typedef struct {
    size_t count;
    size_t capacity;
    MedSession *sessions;
} MedFile;

CHECKED bool medpc_file_read(MedFile *file, LineReader *lines, Error *err);
void medpc_file_free(MedFile *file);

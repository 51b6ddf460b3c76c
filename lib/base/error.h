/* The one error type. A function that can fail takes an Error last, and returns false (or NULL)
 * after filling it in. Callers pass it up; the program's main prints it once. */
#pragma once

#include <stdbool.h>

#define CHECKED __attribute__((warn_unused_result))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

typedef enum {
    ERROR_NONE,
    ERROR_DATA,     /* bad data or I/O: exit 1 */
    ERROR_USAGE,    /* bad command line: exit 2 */
    ERROR_UPSTREAM, /* an earlier stage failed and has said so: exit 1, silently */
    ERROR_HANGUP,   /* the reader of the output has left: exit 0, silently */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char text[1024]; /* one line, without the program's name: what, where, and the remedy */
} Error;

/* Each fills in the error and is false, so that `return FAIL(err, ...);` reads as one step. */
#define FAIL(err, ...) (error_set(err, ERROR_DATA, __VA_ARGS__), error_false())
#define FAIL_USAGE(err, ...) (error_set(err, ERROR_USAGE, __VA_ARGS__), error_false())
/* Appends ": " and the text of errno. */
#define FAIL_SYSTEM(err, ...) (error_set_system(err, __VA_ARGS__), error_false())
/* Puts a place, such as a file's name, and ": " before an error already set. */
#define FAIL_WITHIN(err, ...) (error_set_place(err, __VA_ARGS__), error_false())

void error_set(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
void error_set_system(Error *err, const char *format, ...) PRINTF_LIKE(2);
void error_set_place(Error *err, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_false(void) {
    return false;
}

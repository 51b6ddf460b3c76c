/* The bytes of a source: a file, a pipe or standard input, read in order through a buffer. */
#pragma once

#include "base/memory.h"
#include "stream/outlet.h"

typedef struct Input Input;

/* How a file that is still being written is read (formats/growth.h). */
typedef struct {
    bool (*read)(Input *input, void *bytes, size_t capacity, size_t *size, Error *err);
    /* Waits a moment for more than is in hand. */
    bool (*wait)(const Input *input, bool *ready, Error *err);
    void (*release)(Input *input);
} Growth;

struct Input {
    const char *name; /* the path, or "standard input" */
    int fd;
    bool regular;   /* a file: it has a size, and can be read at any offset */
    bool reopens;   /* its name leads to the same bytes again */
    bool copied;    /* a temporary file that holds what a pipe gave */
    off_t size;     /* of a regular file, when it was opened */
    off_t position; /* of the first byte in hand */
    bool ended;     /* nothing follows the bytes in hand */
    bool patient;   /* it reads on after Ctrl-C, because its writer decides how to end */
    bool live;      /* Ctrl-C ends it, without an error... */
    bool stopped;   /* ...and has, so that its last row or line may be unfinished */
    bool is_log;    /* while it grows, all that was read of it must stay as it was */
    Growth *growth; /* of a file that is still being written, which is then not `regular` */

    const unsigned char *bytes; /* in hand; they stay where they are until the next fill */
    size_t count;

    unsigned char *buffer;
    size_t capacity;
    double stops_at; /* by clock_seconds; 0 until Ctrl-C */
    Outlet *const *outlet;
};

/* FAIL, with the input's name in front. */
#define FAIL_IN(input, err, ...)                                                                   \
    (error_set(err, ERROR_DATA, __VA_ARGS__), FAIL_WITHIN(err, "%s", (input)->name))

/* "-" is standard input. Once `*outlet` is set, it is flushed before each wait, and watched. */
CHECKED Input *input_open(const char *path, Outlet *const *outlet, Error *err);

/* The same, with further flags for open(2). */
CHECKED Input *input_open_with(const char *path, int flags, Outlet *const *outlet, Error *err);
/* Accepts NULL. */
void input_close(Input *input);

static inline void input_release(Input *const *input) {
    input_close(*input);
}
#define OWNED_INPUT OWNED_BY(input_release)

/* Reads until `count` bytes are in hand or the input ends. It may read more. */
CHECKED bool input_fill(Input *input, size_t count, Error *err);
void input_consume(Input *input, size_t count);
/* Consumes at least one byte into `bytes`, or none at the end. */
CHECKED bool input_read(Input *input, void *bytes, size_t capacity, size_t *size, Error *err);
/* From 0 to 1, and 0 for a pipe. */
double input_progress(const Input *input);
/* Whether a pipe or a growing file has nothing more to give for this long. */
bool input_pauses(const Input *input, int milliseconds);

/* Makes a pipe regular, by copying it to a temporary file. Nothing may have been consumed. */
CHECKED bool input_make_regular(Input *input, Error *err);
/* These are for regular inputs. To read past the end is an error. */
CHECKED bool input_rewind(Input *input, Error *err);
CHECKED bool input_read_at(const Input *input, off_t offset, void *bytes, size_t size, Error *err);
Extent input_extent(const Input *input, off_t offset);
/* For a library that opens the file itself. */
const char *input_path(const Input *input);

/* Warns only once of the same thing, since a source may be opened twice. */
void warn_once(const char *format, ...) PRINTF_LIKE(1);
/* The same, with the input's name in front. */
void input_warn(const Input *input, const char *format, ...) PRINTF_LIKE(2);

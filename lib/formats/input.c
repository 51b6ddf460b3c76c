#include "formats/input.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "cli/report.h"
#include "formats/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 128 << 10 };

static bool examine(Input *input, Error *err) {
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0) {
        return FAIL_SYSTEM(err, "cannot open %s", input->name);
    }
    if (S_ISDIR(status.st_mode)) {
        return FAIL(err, "%s is a folder; name the files in it", input->name);
    }
    if (isatty(input->fd)) {
        return FAIL_USAGE(err, "%s is a terminal; name a file, or see --help", input->name);
    }
    input->regular =
        S_ISREG(status.st_mode) && status.st_size > 0 && lseek(input->fd, 0, SEEK_CUR) == 0;
    input->size = status.st_size;
    output_protect(input->fd);
    return true;
}

Input *input_open_with(const char *path, int flags, Outlet *const *outlet, Error *err) {
    const bool standard = strcmp(path, "-") == 0;
    Input *input = NEW(Input, 1);
    input->name = intern(standard ? "standard input" : path);
    input->outlet = outlet;
    input->fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open(path, O_RDONLY | O_CLOEXEC | flags);
    if (!examine(input, err)) {
        input_close(input);
        return NULL;
    }
    input->reopens = input->regular && !standard;
    return input;
}

Input *input_open(const char *path, Outlet *const *outlet, Error *err) {
    return input_open_with(path, 0, outlet, err);
}

void input_close(Input *input) {
    if (input == NULL) {
        return;
    }
    if (input->fd >= 0) {
        close(input->fd);
    }
    if (input->growth != NULL) {
        input->growth->release(input);
    }
    free(input->buffer);
    free(input);
}

/* The writer of a live pipe may share our Ctrl-C, and is given a moment to finish. */
static bool stops_at_interrupt(Input *input) {
    static const double grace_seconds = 0.5;
    if (input->stops_at == 0) {
        input->stops_at = clock_seconds() + grace_seconds;
    }
    return input->stopped = clock_seconds() > input->stops_at;
}

static bool await(Input *input, Error *err) {
    for (bool ready = false; !ready;) {
        if (interrupt_requested() && !input->patient) {
            if (!input->live) {
                return FAIL(err, "interrupted");
            }
            if (stops_at_interrupt(input)) {
                return true;
            }
        }
        /* Only a pipe that has run dry is a reason to flush. */
        ready = !input->live && poll(&(struct pollfd){input->fd, POLLIN, 0}, 1, 0) > 0;
        if (!ready && !live_wait(input->outlet, input->fd, WAIT_MS, &ready, err)) {
            return false;
        }
    }
    return true;
}

static bool read_next(Input *input, void *bytes, size_t capacity, size_t *size, Error *err) {
    ssize_t got;
    do {
        if (!input->regular && !await(input, err)) {
            return false;
        }
        got = input->stopped ? 0 : read(input->fd, bytes, capacity);
    } while (got < 0 && (errno == EINTR || errno == EAGAIN));
    *size = got > 0 ? (size_t)got : 0;
    /* A writer that Ctrl-C has ended may have been in the middle of a line. */
    input->stopped |= got == 0 && input->live && interrupt_requested();
    return got >= 0 || FAIL_SYSTEM(err, "cannot read %s", input->name);
}

/* Reads what follows the bytes in hand. */
static bool read_more(Input *input, void *bytes, size_t capacity, size_t *size, Error *err) {
    if (!(input->growth != NULL ? input->growth->read : read_next)(input, bytes, capacity, size,
                                                                   err)) {
        return false;
    }
    input->ended = *size == 0;
    if (input->ended && input->regular && input->position + (off_t)input->count < input->size) {
        return extent_shrank(input_extent(input, 0), err);
    }
    return true;
}

bool input_fill(Input *input, size_t count, Error *err) {
    if (input->count >= count || input->ended) {
        return true;
    }
    if (input->count > 0) {
        memmove(input->buffer, input->bytes, input->count);
    }
    RESERVE(input->buffer, input->capacity, size_max(count, READ_BYTES));
    input->bytes = input->buffer;
    for (size_t size = 0; input->count < count && !input->ended; input->count += size) {
        if (!read_more(input, input->buffer + input->count, input->capacity - input->count, &size,
                       err)) {
            return false;
        }
    }
    return true;
}

void input_consume(Input *input, size_t count) {
    input->bytes += count;
    input->count -= count;
    input->position += (off_t)count;
}

bool input_read(Input *input, void *bytes, size_t capacity, size_t *size, Error *err) {
    *size = size_min(input->count, capacity);
    if (*size > 0) {
        memcpy(bytes, input->bytes, *size);
        input_consume(input, *size);
        return true;
    }
    const bool read = input->ended || read_more(input, bytes, capacity, size, err);
    input->position += (off_t)*size;
    return read;
}

double input_progress(const Input *input) {
    return input->regular ? (double)input->position / (double)input->size : 0;
}

bool input_pauses(const Input *input, int milliseconds) {
    const double deadline = clock_seconds() + milliseconds / 1e3;
    bool ready = input->regular;
    bool waited = true;
    for (Error ignored; !ready && waited && clock_seconds() < deadline;) {
        waited = input->growth != NULL
                     ? input->growth->wait(input, &ready, &ignored)
                     : live_wait(input->outlet, input->fd, milliseconds, &ready, &ignored);
    }
    return !ready;
}

static bool copy_rest(Input *input, Output *copy, Error *err) {
    while (input->count > 0 || !input->ended) {
        if (!input_fill(input, 1, err) || !output_write(copy, input->bytes, input->count, err)) {
            return false;
        }
        input_consume(input, input->count);
    }
    return true;
}

bool input_make_regular(Input *input, Error *err) {
    if (input->regular) {
        return true;
    }
    Output copy;
    if (!output_open_scratch(&copy, NULL, err)) {
        return false;
    }
    const bool whole = copy_rest(input, &copy, err);
    close(input->fd);
    input->fd = copy.fd;
    input->size = input->position;
    input->regular = input->copied = true;
    return whole && input_rewind(input, err);
}

bool input_rewind(Input *input, Error *err) {
    input->position = 0;
    input->count = 0;
    input->ended = false;
    return lseek(input->fd, 0, SEEK_SET) == 0 || FAIL_SYSTEM(err, "cannot rewind %s", input->name);
}

bool input_read_at(const Input *input, off_t offset, void *bytes, size_t size, Error *err) {
    if (offset + (off_t)size > input->size) {
        return FAIL_IN(input, err, "the file is cut short: it has %jd bytes, and needs %jd or more",
                       (intmax_t)input->size, (intmax_t)(offset + (off_t)size));
    }
    return extent_read(input_extent(input, offset), bytes, size, err);
}

Extent input_extent(const Input *input, off_t offset) {
    return (Extent){.path = input->name, .fd = input->fd, .offset = offset};
}

const char *input_path(const Input *input) {
    return input->reopens ? input->name : intern_format("/dev/fd/%d", input->fd);
}

static void __attribute__((format(printf, 2, 0)))
warn_of_new(const char *place, const char *format, va_list arguments) {
    static Dictionary said;
    char text[sizeof((Error){0}.text)];
    vsnprintf(text, sizeof text, format, arguments);
    const char *warning = intern_format("%s%s", place, text);
    const size_t count = said.count;
    if (dictionary_add(&said, &warning, sizeof warning) == count) {
        WARN("%s", warning);
    }
}

void warn_once(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn_of_new("", format, arguments);
    va_end(arguments);
}

void input_warn(const Input *input, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn_of_new(intern_format("%s: ", input->name), format, arguments);
    va_end(arguments);
}

#include "stream/pipe.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "stream/huge_splice.h"
#include "stream/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_SIZE = 1 << 20 };

typedef struct {
    Sender sender;
    Output output;
    HugeSplice pages;
} PipeSender;

typedef struct {
    Receiver receiver;
    int fd;
} PipeReceiver;

static Output *output_of(Sender *sender) {
    return &((PipeSender *)sender)->output;
}

static bool write_parts(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    return output_write_parts(output_of(sender), parts, count, err);
}

static bool splice_parts(Sender *sender, struct iovec *parts, size_t count, Error *err) {
    return huge_splice_write(&((PipeSender *)sender)->pages, output_of(sender), parts, count, err);
}

static bool copy_extent(Output *output, Extent extent, size_t size, Error *err) {
    OWNED char *bytes = NEW(char, size);
    return extent_read(extent, bytes, size, err) && output_write(output, bytes, size, err);
}

static bool splice_extent(Sender *sender, Extent extent, size_t size, Error *err) {
    Output *output = output_of(sender);
    while (size > 0) {
        ssize_t sent = splice(extent.fd, &extent.offset, output->fd, NULL, size, 0);
        if (sent == 0) {
            return extent_shrank(extent, err);
        }
        /* Some file systems and sandboxes cannot splice. A true fault shows again on copying. */
        if (sent < 0 && !output_can_retry(output)) {
            sender->splice = NULL;
            return copy_extent(output, extent, size, err);
        }
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool hang_up(Sender *sender, Error *err) {
    errno = EPIPE;
    return output_failed(output_of(sender), err);
}

static bool close_sender(Sender *sender, bool complete, Error *err) {
    bool ok = !complete || output_commit(output_of(sender), err);
    output_discard(output_of(sender));
    huge_splice_free(&((PipeSender *)sender)->pages);
    free(sender);
    return ok;
}

/* A slip such as `-o day1.ns5` must not cost a recording. */
static bool check_replaceable(const Output *output, Error *err) {
    const char *extension = output->target ? strrchr(output->target, '.') : NULL;
    if (!output->target || (extension && strcmp(extension, ".peck") == 0)) {
        return true;
    }
    char head[16];
    int fd = open(output->target, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return true;
    }
    ssize_t size = read(fd, head, sizeof head);
    close(fd);
    return size == 0 || (size > 0 && stream_recognise(head, (size_t)size)) ||
           FAIL_USAGE(err, "%s exists and is not a peck stream; choose another name", output->name);
}

static bool check_not_terminal(const Output *output, Error *err) {
    return !isatty(output->fd) ||
           FAIL_USAGE(err,
                      "frames are not for a terminal; pipe them to plot-export, or give -o FILE");
}

Sender *pipe_sender_open(const char *path, bool live, Error *err) {
    Output output;
    if (!(live ? output_open_in_place : output_open)(&output, path, err)) {
        return NULL;
    }
    if (!check_not_terminal(&output, err) || !check_replaceable(&output, err)) {
        output_discard(&output);
        return NULL;
    }
    PipeSender *self = NEW(PipeSender, 1);
    self->output = output;
    self->sender =
        (Sender){.write = write_parts, .watch = {.fd = -1}, .tend = hang_up, .close = close_sender};
    struct stat file;
    self->sender.to_file = fstat(output.fd, &file) == 0 && S_ISREG(file.st_mode);
    if (fcntl(output.fd, F_GETPIPE_SZ) > 0) {
        /* Best effort: the kernel limits how much pipe an ordinary user may have. */
        fcntl(output.fd, F_SETPIPE_SZ, PIPE_SIZE);
        self->sender.write = splice_parts;
        self->sender.splice = splice_extent;
        self->sender.watch.fd = output.fd;
    }
    return &self->sender;
}

static bool read_bytes(Receiver *receiver, void *bytes, size_t capacity, size_t *size,
                       Sender *output, Error *err) {
    int fd = ((PipeReceiver *)receiver)->fd;
    for (;;) {
        /* After Ctrl-C the head of a pipeline decides how it ends, and the rest read on. */
        if (!receiver->piped && interrupt_requested()) {
            return FAIL(err, "interrupted");
        }
        bool ready;
        if (!link_wait(fd, -1, output, &ready, err)) {
            return false;
        }
        ssize_t got = ready ? read(fd, bytes, capacity) : -1;
        if (got >= 0) {
            *size = (size_t)got;
            return true;
        }
        if (ready && errno != EINTR && errno != EAGAIN) {
            return FAIL_SYSTEM(err, "%s", receiver->name);
        }
    }
}

static bool has_bytes(Receiver *receiver) {
    int size = 0;
    return ioctl(((PipeReceiver *)receiver)->fd, FIONREAD, &size) == 0 && size > 0;
}

static void close_receiver(Receiver *receiver, const Error *failure) {
    (void)failure;
    close(((PipeReceiver *)receiver)->fd);
    free(receiver);
}

Receiver *pipe_receiver_open(const char *path, Error *err) {
    bool named = path && strcmp(path, "-") != 0;
    const char *name = named ? path : "standard input";
    int fd = named ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0) {
        error_set_system(err, "%s", name);
        return NULL;
    }
    if (isatty(fd)) {
        error_set(err, ERROR_USAGE, "no input; pipe a stream from acquire, or give -i FILE");
        return NULL;
    }
    output_protect(fd);
    PipeReceiver *self = NEW(PipeReceiver, 1);
    self->fd = fd;
    self->receiver = (Receiver){
        .name = name,
        .piped = S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode),
        .finite = true,
        .read = read_bytes,
        .ready = has_bytes,
        .close = close_receiver,
    };
    return &self->receiver;
}

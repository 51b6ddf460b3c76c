#include "base/output.h"

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/scalar.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint64_t device;
    uint64_t inode;
    uint64_t birth; /* in ns from 1970; 0 where the file system does not keep it */
} FileIdentity;

static Dictionary known_inputs;
static Buffer inputs; /* the same identities, one after another */

/* The time of birth tells a file from a deleted one whose inode it has, or from another host's. */
static bool identify(int fd, const char *path, FileIdentity *identity) {
    struct statx file;
    if (statx(fd, path, AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_BTIME, &file) != 0) {
        return false;
    }
    const bool dated = (file.stx_mask & STATX_BTIME) != 0;
    *identity = (FileIdentity){
        .device = (uint64_t)file.stx_dev_major << 32 | file.stx_dev_minor,
        .inode = file.stx_ino,
        .birth = dated ? (uint64_t)file.stx_btime.tv_sec * 1000000000 + file.stx_btime.tv_nsec : 0};
    return S_ISREG(file.stx_mode);
}

static bool is_input(int fd, const char *path) {
    FileIdentity file;
    return identify(fd, path, &file) &&
           dictionary_find(&known_inputs, &file, sizeof file, &(size_t){0});
}

void output_protect_listed(const void *identities, size_t size) {
    for (size_t at = 0; at + sizeof(FileIdentity) <= size; at += sizeof(FileIdentity)) {
        const char *file = (const char *)identities + at;
        const size_t known = known_inputs.count;
        if (dictionary_add(&known_inputs, file, sizeof(FileIdentity)) == known) {
            buffer_add(&inputs, file, sizeof(FileIdentity));
        }
    }
}

void output_protect(int input_fd) {
    FileIdentity file;
    if (identify(input_fd, "", &file)) {
        output_protect_listed(&file, sizeof file);
    }
}

const void *output_list_protected(size_t *size) {
    *size = inputs.size;
    return inputs.bytes;
}

/* The temporary file lies beside its target, since a rename cannot cross file systems. */
static bool open_temporary(Output *output, const char *path, const struct stat *former,
                           Error *err) {
    if (former && access(path, W_OK) != 0) {
        return FAIL_SYSTEM(err, "%s", path);
    }
    output->target = former ? realpath(path, NULL) : strdup(path);
    if (!output->target) {
        return FAIL_SYSTEM(err, "%s", path);
    }
    const char *name = basename(output->target);
    Buffer temporary = {0};
    buffer_printf(&temporary, "%.*s.%.200s.XXXXXX", (int)(name - output->target), output->target,
                  name);
    buffer_add(&temporary, "", 1);
    output->fd = mkostemp(temporary.bytes, O_CLOEXEC);
    if (output->fd < 0) {
        error_set_system(err, "%s", path);
        buffer_free(&temporary);
        output_discard(output);
        return false;
    }
    output->temporary = temporary.bytes;
    interrupt_remember_file(output->temporary);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(output->fd, former ? former->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
    return true;
}

static bool open_output(Output *output, const char *path, bool in_place, Error *err) {
    bool named = path && strcmp(path, "-") != 0;
    *output = (Output){.name = named ? path : "standard output", .fd = -1};
    struct stat standard = {0};
    fstat(STDOUT_FILENO, &standard);
    struct stat file = standard;
    bool exists = !named || stat(path, &file) == 0;
    if (named ? is_input(AT_FDCWD, path) : is_input(STDOUT_FILENO, "")) {
        return FAIL_USAGE(err, "%s is also an input of this pipeline; write to another file",
                          output->name);
    }
    if (!named || (exists && same_file(&file, &standard))) {
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    } else if (!in_place && (!exists || S_ISREG(file.st_mode))) {
        return open_temporary(output, path, exists ? &file : NULL, err);
    } else if (exists && S_ISREG(file.st_mode) && file.st_size > 0) {
        return FAIL(err, "%s exists, and a live capture never overwrites; choose a new name", path);
    } else {
        output->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    }
    return output->fd >= 0 || FAIL_SYSTEM(err, "%s", output->name);
}

bool output_open(Output *output, const char *path, Error *err) {
    return open_output(output, path, false, err);
}

bool output_open_in_place(Output *output, const char *path, Error *err) {
    return open_output(output, path, true, err);
}

bool output_open_scratch(Output *output, const Output *beside, Error *err) {
    const char *chosen = getenv("TMPDIR");
    const char *folder = chosen && *chosen ? chosen : "/var/tmp";
    const bool near = beside && beside->temporary;
    OWNED_BY(buffer_free) Buffer path = {0};
    buffer_printf(&path, "%s%s.XXXXXX%c", near ? beside->temporary : folder, near ? "" : "/peck",
                  '\0');
    *output = (Output){
        .name = near ? beside->name
                     : intern_format("a temporary file in %s (set TMPDIR to use another folder)",
                                     folder),
        .fd = mkostemp(path.bytes, O_CLOEXEC)};
    return (output->fd >= 0 && unlink(path.bytes) == 0) || FAIL_SYSTEM(err, "%s", output->name);
}

bool output_failed(const Output *output, Error *err) {
    bool hangup = errno == EPIPE;
    error_set_system(err, "%s", output->name);
    err->kind = hangup ? ERROR_HANGUP : ERROR_DATA;
    return false;
}

bool output_can_retry(const Output *output) {
    if (errno == EAGAIN) {
        return poll(&(struct pollfd){output->fd, POLLOUT}, 1, -1) >= 0 || errno == EINTR;
    }
    return errno == EINTR;
}

bool output_write_parts(Output *output, struct iovec *parts, size_t count, Error *err) {
    while (count > 0) {
        ssize_t written = writev(output->fd, parts, (int)size_min(count, IOV_MAX));
        if (written < 0 && !output_can_retry(output)) {
            return output_failed(output, err);
        }
        size_t done = written > 0 ? (size_t)written : 0;
        for (; count > 0 && done >= parts->iov_len; parts++, count--) {
            done -= parts->iov_len;
        }
        if (count > 0) {
            *parts = output_part((char *)parts->iov_base + done, parts->iov_len - done);
        }
    }
    return true;
}

bool output_write(Output *output, const void *bytes, size_t size, Error *err) {
    struct iovec part = output_part(bytes, size);
    return output_write_parts(output, &part, 1, err);
}

bool output_commit(Output *output, Error *err) {
    bool ok = !output->temporary || fdatasync(output->fd) == 0;
    ok = close(output->fd) == 0 && ok;
    output->fd = -1;
    ok = ok && (!output->temporary || rename(output->temporary, output->target) == 0);
    ok = ok || output_failed(output, err);
    output_discard(output);
    return ok;
}

void output_discard(Output *output) {
    if (output->name && output->fd >= 0) {
        close(output->fd);
    }
    if (output->temporary) {
        unlink(output->temporary);
        interrupt_forget_file(output->temporary);
    }
    free(output->temporary);
    free(output->target);
    *output = (Output){0};
}

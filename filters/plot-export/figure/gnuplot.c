#include "plot-export/figure/gnuplot.h"

#include "base/memory.h"
#include "base/output.h"
#include "plot-export/figure/label_text.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STANDARD_FILES = 3 };

/* gnuplot expands `command` and @macro before it reads escapes, so an escaped one stays a letter.
 * Its versions disagree on the length of an octal escape that starts with 0, so there are none. */
const char *gnuplot_quote(const char *text) {
    OWNED_BY(buffer_free) Buffer quoted = {0};
    buffer_add_text(&quoted, "\"");
    for (const char *letter = label_clean(text); *letter; letter++) {
        if (strchr("`@\\", *letter)) {
            buffer_printf(&quoted, "\\%o", (unsigned)*letter);
        } else if (*letter == '"') {
            buffer_add_text(&quoted, "\\\"");
        } else {
            buffer_add(&quoted, letter, 1);
        }
        /* An unseen word joiner parts &#x and \U+, which its drivers take as character codes, and
         * ]]>, which they let through to break an SVG. */
        if (strncmp(letter, "&#", 2) == 0 || strncmp(letter, "\\U+", 3) == 0 ||
            strncmp(letter, "]>", 2) == 0) {
            buffer_add_text(&quoted, "\u2060");
        }
    }
    buffer_add_text(&quoted, "\"");
    return intern(buffer_text(&quoted));
}

/* In a group of its own, it can finish a picture after Ctrl-C. */
static bool spawn_and_wait(const int files[STANDARD_FILES], int *status, Error *err) {
    static char words[][20] = {"gnuplot", "--default-settings", "/dev/stdin"};
    char *arguments[] = {words[0], words[1], words[2], NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    for (int fd = 0; fd < STANDARD_FILES; fd++) {
        posix_spawn_file_actions_adddup2(&actions, files[fd], fd);
    }
    pid_t child;
    errno = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, environ);
    bool ok = errno == 0 || FAIL_SYSTEM(err, "figures need gnuplot to be installed");
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return ok && (TEMP_FAILURE_RETRY(waitpid(child, status, 0)) == child ||
                  FAIL_SYSTEM(err, "waiting for gnuplot"));
}

static bool read_whole(int fd, Buffer *contents, Error *err) {
    off_t size = lseek(fd, 0, SEEK_END);
    if (size < 0 || pread(fd, buffer_room(contents, (size_t)size + 1), (size_t)size, 0) != size) {
        return FAIL_SYSTEM(err, "reading from gnuplot");
    }
    contents->size += (size_t)size;
    return true;
}

/* Its last line has the reason. */
static bool report_failure(int fd, Error *err) {
    OWNED_BY(buffer_free) Buffer said = {0};
    OWNED_BY(names_free) Names lines = {0};
    if (!read_whole(fd, &said, err)) {
        return false;
    }
    names_split(&lines, buffer_text(&said), '\n');
    while (lines.count > 0 && !*lines.items[lines.count - 1]) {
        lines.count--;
    }
    return FAIL(err, "gnuplot failed: %s",
                lines.count > 0 ? lines.items[lines.count - 1] : "it gave no reason");
}

/* Files in memory, unlike pipes, never fill and leave the two processes waiting on each other. */
bool gnuplot_run(const Buffer *script, Buffer *image, Error *err) {
    int files[STANDARD_FILES];
    bool ok = true;
    for (int fd = 0; fd < STANDARD_FILES; fd++) {
        files[fd] = memfd_create("gnuplot", MFD_CLOEXEC);
        ok = ok && (files[fd] >= 0 || FAIL_SYSTEM(err, "starting gnuplot"));
    }
    Output input = {.name = "gnuplot's script", .fd = files[STDIN_FILENO]};
    int status = 0;
    ok = ok && output_write(&input, script->bytes, script->size, err) &&
         spawn_and_wait(files, &status, err) &&
         (status == 0 || report_failure(files[STDERR_FILENO], err)) &&
         read_whole(files[STDOUT_FILENO], image, err);
    for (int fd = 0; fd < STANDARD_FILES; fd++) {
        close(files[fd]);
    }
    return ok;
}

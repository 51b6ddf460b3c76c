#include "stream/socket/spool.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "base/text.h"
#include "base/thread.h"
#include "cli/report.h"
#include "stream/socket/disk_watch.h"
#include "stream/socket/settings.h"
#include "stream/socket/spool_files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct Spool {
    Backlog backlog;
    Sender *sender;
    const char *name; /* the path of its file, or if it has several, what they start with */
    bool rotates;
    SpoolFiles files;
    size_t chunk;

    /* The file being written, whose descriptor stays the same from one file to the next. */
    Output file;
    size_t file_number;
    uint64_t file_start;
    double file_opened; /* clock_seconds */

    int stop_wakeup;
    pthread_t syncer;
    atomic_int sync_errno;
    DiskWatch disk;
};

static Packet *fetch(Backlog *backlog, uint64_t position, Error *err) {
    Spool *spool = (Spool *)backlog;
    return spool_files_fetch(&spool->files, position, backlog->end, spool->chunk, err);
}

static void prune(Backlog *backlog, uint64_t received) {
    const double surplus = (double)backlog->end - socket_settings.spool_keep * 1e6;
    if (surplus > 0) {
        spool_files_prune(&((Spool *)backlog)->files, (uint64_t)fmin((double)received, surplus));
    }
}

/* A new file survives a power cut only once its folder has been synced too. Some file systems
 * cannot sync a folder, so a failure is let pass. */
static void sync_folder(const char *path) {
    char *copy = strdup(path);
    int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(copy);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

static void *keep_syncing(void *context) {
    Spool *spool = context;
    const int interval_ms = (int)(socket_settings.sync_interval * 1000);
    sync_folder(spool->name);
    do {
        if (fdatasync(spool->file.fd) != 0) {
            spool->sync_errno = errno;
        }
        disk_watch_look(&spool->disk, spool->file.fd, spool->backlog.end);
    } while (poll(&(struct pollfd){spool->stop_wakeup, POLLIN, 0}, 1, interval_ms) <= 0);
    return NULL;
}

static const char *name_in_folder(const char *folder) {
    char stamp[sizeof "20270102-235959"];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return intern_format("%s/spool-%s-%d.peck", folder, stamp, (int)getpid());
}

static bool create_file(Spool *spool, Output *file, Error *err) {
    const char *path = spool->rotates
                           ? intern_format("%s-%06zu.peck", spool->name, ++spool->file_number)
                           : spool->name;
    spool->file_start = spool->backlog.end;
    spool->file_opened = clock_seconds();
    return (output_open_in_place(file, path, err) || FAIL_WITHIN(err, "--spool")) &&
           spool_files_add(&spool->files, (SpoolFile){path, spool->file_start}, err);
}

bool spool_is_full(const Spool *spool) {
    return spool->rotates &&
           ((double)(spool->backlog.end - spool->file_start) >= socket_settings.spool_size * 1e6 ||
            clock_seconds() - spool->file_opened >= socket_settings.spool_age);
}

bool spool_next_file(Spool *spool, Error *err) {
    OWNED_BY(output_discard) Output next = {0};
    if (!spool_sync(spool, err) || !create_file(spool, &next, err)) {
        return false;
    }
    sync_folder(spool->name);
    spool->file.name = next.name;
    return dup3(next.fd, spool->file.fd, O_CLOEXEC) >= 0 || FAIL_SYSTEM(err, "%s", next.name);
}

DiskSpace spool_disk(const Spool *spool) {
    return disk_watch_space(&spool->disk);
}

static bool open_first_file(Spool *spool, const char *place, Error *err) {
    struct stat status;
    bool exists = stat(place, &status) == 0;
    bool folder = exists && S_ISDIR(status.st_mode);
    if (strcmp(place, "-") == 0 || (exists && !folder && !S_ISREG(status.st_mode))) {
        return FAIL_USAGE(err, "--spool %s: give a file or a folder", place);
    }
    spool->name = intern(folder ? name_in_folder(place) : place);
    const char *extension = strrchr(spool->name, '.');
    if (spool->rotates && extension && strcmp(extension, ".peck") == 0) {
        spool->name = intern_bytes(spool->name, (size_t)(extension - spool->name));
    }
    if (!create_file(spool, &spool->file, err)) {
        return false;
    }
    spool->disk.path = spool_path(spool);
    if (folder) {
        report_line("spooling to %s", spool_path(spool));
    }
    return true;
}

static void close_files(Spool *spool) {
    output_discard(&spool->file);
    spool_files_free(&spool->files);
    close(spool->stop_wakeup);
    free(spool);
}

static const char *describe(const Spool *spool) {
    OWNED char *here = spool->name[0] == '/' ? NULL : getcwd(NULL, 0);
    const char *path = spool_path(spool);
    return intern_format(
        "its spool %s%s%s lacks at most the last %g s, and frames --recover makes it whole",
        here ? here : "", here ? "/" : "", strncmp(path, "./", 2) == 0 ? path + 2 : path,
        socket_settings.sync_interval);
}

Spool *spool_open(const char *place, Sender *sender, size_t chunk, Error *err) {
    Spool *spool = NEW(Spool, 1);
    spool->sender = sender;
    spool->rotates = socket_spool_rotates();
    spool->files = SPOOL_FILES_EMPTY;
    spool->stop_wakeup = -1;
    spool->chunk = chunk;
    if (!open_first_file(spool, place, err) || !wakeup_open(&spool->stop_wakeup, err) ||
        !thread_start(&spool->syncer, keep_syncing, spool, err)) {
        close_files(spool);
        return NULL;
    }
    spool->backlog.offer = MESSAGE_OFFER_SPOOL;
    spool->backlog.description = describe(spool);
    spool->backlog.fetch = fetch;
    spool->backlog.release = isnan(socket_settings.spool_keep) ? NULL : prune;
    return spool;
}

void spool_free(Spool *spool) {
    wakeup_send(spool->stop_wakeup);
    pthread_join(spool->syncer, NULL);
    if (spool->backlog.end == 0) {
        unlink(spool->file.name);
    }
    close_files(spool);
}

Sender *spool_sender(const Spool *spool) {
    return spool->sender;
}

Backlog *spool_backlog(Spool *spool) {
    return &spool->backlog;
}

const char *spool_path(const Spool *spool) {
    return spool->rotates ? intern_format("%s-*.peck", spool->name) : spool->name;
}

static bool check_synced(const Spool *spool, Error *err) {
    errno = spool->sync_errno;
    return errno == 0 || FAIL_SYSTEM(err, "cannot sync %s", spool->file.name);
}

bool spool_add(Spool *spool, struct iovec *parts, size_t count, Error *err) {
    size_t size = link_parts_size(parts, count);
    if (!check_synced(spool, err) || !output_write_parts(&spool->file, parts, count, err)) {
        return false;
    }
    spool->backlog.end += size;
    return true;
}

bool spool_sync(Spool *spool, Error *err) {
    if (fdatasync(spool->file.fd) != 0) {
        spool->sync_errno = errno;
    }
    return check_synced(spool, err);
}

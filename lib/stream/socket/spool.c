#include "stream/socket/spool.h"

#include "base/memory.h"
#include "base/output.h"
#include "base/scalar.h"
#include "base/text.h"
#include "base/thread.h"
#include "cli/report.h"
#include "stream/link.h"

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
    const char *path;
    Output file;
    int read_fd;
    size_t chunk;
    int sync_ms;
    int stop_wakeup;
    pthread_t syncer;
    atomic_int sync_errno;
};

static Packet *fetch(Backlog *backlog, uint64_t position, Error *err) {
    const Spool *spool = (Spool *)backlog;
    uint64_t left = backlog->end - position;
    size_t size = left < spool->chunk ? (size_t)left : spool->chunk;
    Packet *packet =
        packet_new((Message){.kind = MESSAGE_DATA, .position = position, .size = size});
    Extent extent = {spool->path, spool->read_fd, (off_t)position};
    if (!extent_read(extent, packet_body(packet), size, err)) {
        packet_release(packet);
        return NULL;
    }
    return packet;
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
    sync_folder(spool->path);
    while (poll(&(struct pollfd){spool->stop_wakeup, POLLIN, 0}, 1, spool->sync_ms) <= 0) {
        if (fdatasync(spool->file.fd) != 0) {
            spool->sync_errno = errno;
        }
    }
    return NULL;
}

static const char *name_in_folder(const char *folder) {
    char stamp[sizeof "20270102-235959"];
    time_t now = time(NULL);
    struct tm local;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return intern_format("%s/spool-%s-%d.peck", folder, stamp, (int)getpid());
}

static bool open_file(Spool *spool, const char *place, Error *err) {
    struct stat status;
    bool exists = stat(place, &status) == 0;
    bool folder = exists && S_ISDIR(status.st_mode);
    if (strcmp(place, "-") == 0 || (exists && !folder && !S_ISREG(status.st_mode))) {
        return FAIL_USAGE(err, "--spool %s: give a file or a folder", place);
    }
    spool->path = folder ? name_in_folder(place) : place;
    if (!output_open_in_place(&spool->file, spool->path, err)) {
        return FAIL_WITHIN(err, "--spool");
    }
    spool->read_fd = open(spool->path, O_RDONLY | O_CLOEXEC);
    if (spool->read_fd < 0) {
        return FAIL_SYSTEM(err, "cannot read back %s", spool->path);
    }
    if (folder) {
        report_line("spooling to %s", spool->path);
    }
    return true;
}

static void close_files(Spool *spool) {
    output_discard(&spool->file);
    close(spool->read_fd);
    close(spool->stop_wakeup);
    free(spool);
}

Spool *spool_open(const char *place, double sync_seconds, size_t chunk, Error *err) {
    Spool *spool = NEW(Spool, 1);
    spool->read_fd = spool->stop_wakeup = -1;
    spool->chunk = chunk;
    spool->sync_ms = (int)(sync_seconds * 1000);
    if (!open_file(spool, place, err) || !wakeup_open(&spool->stop_wakeup, err) ||
        !thread_start(&spool->syncer, keep_syncing, spool, err)) {
        close_files(spool);
        return NULL;
    }
    OWNED char *full_path = realpath(spool->path, NULL);
    spool->backlog.offer = MESSAGE_OFFER_SPOOL;
    spool->backlog.description = intern_format("its spool %s lacks at most the last %g s",
                                               full_path ? full_path : spool->path, sync_seconds);
    spool->backlog.fetch = fetch;
    return spool;
}

void spool_free(Spool *spool) {
    wakeup_send(spool->stop_wakeup);
    pthread_join(spool->syncer, NULL);
    if (spool->backlog.end == 0) {
        unlink(spool->path);
    }
    close_files(spool);
}

Backlog *spool_backlog(Spool *spool) {
    return &spool->backlog;
}

const char *spool_path(const Spool *spool) {
    return spool->path;
}

static bool check_synced(const Spool *spool, Error *err) {
    errno = spool->sync_errno;
    return errno == 0 || FAIL_SYSTEM(err, "cannot sync %s", spool->path);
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

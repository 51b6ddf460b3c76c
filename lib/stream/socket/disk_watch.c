#include "stream/socket/disk_watch.h"

#include "base/clock.h"
#include "cli/report.h"

#include <sys/statvfs.h>

static const double LOW_BYTES = 100e6;
static const double LOW_SECONDS = 1800;
/* A stream may begin with a backlog, so its first seconds say little of its rate. */
static const double SETTLING_SECONDS = 10;

bool disk_is_low(DiskSpace disk) {
    return (disk.free > 0 && disk.free < LOW_BYTES) ||
           (disk.seconds_left > 0 && disk.seconds_left < LOW_SECONDS);
}

DiskSpace disk_watch_space(const DiskWatch *watch) {
    return (DiskSpace){watch->free, watch->seconds_left};
}

void disk_watch_look(DiskWatch *watch, int fd, uint64_t written) {
    struct statvfs status;
    if (fstatvfs(fd, &status) != 0 || status.f_blocks == 0) {
        return;
    }
    const double now = clock_seconds();
    watch->began = watch->began > 0 ? watch->began : now;
    const double elapsed = now - watch->began;
    const double room = fmax(1, (double)status.f_bavail * (double)status.f_frsize);
    watch->free = room;
    watch->seconds_left =
        elapsed >= SETTLING_SECONDS && written > 0 ? room * elapsed / (double)written : 0;
    if (disk_is_low(disk_watch_space(watch)) &&
        (watch->warned_at == 0 || room < watch->warned_at / 2)) {
        watch->warned_at = room;
        WARN("the disk of %s has only %.0f MB free; make room, or recording will stop", watch->path,
             room / 1e6);
    }
}

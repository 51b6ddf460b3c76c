#include "stream/socket/spool_files.h"

#include "base/memory.h"
#include "cli/report.h"
#include "stream/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool open_file(SpoolFiles *files, size_t index, Error *err) {
    if (files->fd >= 0 && files->opened == index) {
        return true;
    }
    if (files->fd >= 0) {
        close(files->fd);
    }
    files->opened = index;
    files->fd = open(files->items[index].path, O_RDONLY | O_CLOEXEC);
    return files->fd >= 0 || FAIL_SYSTEM(err, "cannot read back %s", files->items[index].path);
}

bool spool_files_add(SpoolFiles *files, SpoolFile file, Error *err) {
    pthread_mutex_lock(&files->lock);
    RESERVE(files->items, files->capacity, files->count + 1);
    files->items[files->count++] = file;
    const bool ok = files->count > 1 || open_file(files, 0, err);
    pthread_mutex_unlock(&files->lock);
    return ok;
}

/* Readers are mostly near the end, so the search starts there. */
static size_t file_holding(const SpoolFiles *files, uint64_t position) {
    size_t index = files->count - 1;
    while (index > files->first && files->items[index].start > position) {
        index--;
    }
    return index;
}

Packet *spool_files_fetch(SpoolFiles *files, uint64_t position, uint64_t end, size_t most,
                          Error *err) {
    pthread_mutex_lock(&files->lock);
    const size_t index = file_holding(files, position);
    const SpoolFile file = files->items[index];
    position = position > file.start ? position : file.start;
    const uint64_t left =
        (index + 1 < files->count ? files->items[index + 1].start : end) - position;
    const bool opened = open_file(files, index, err);
    const Extent extent = {file.path, files->fd, (off_t)(position - file.start)};
    pthread_mutex_unlock(&files->lock);

    const size_t size = left < most ? (size_t)left : most;
    Packet *packet =
        packet_new((Message){.kind = MESSAGE_DATA, .position = position, .size = size});
    if (!opened || !extent_read(extent, packet_body(packet), size, err)) {
        packet_release(packet);
        return NULL;
    }
    return packet;
}

void spool_files_prune(SpoolFiles *files, uint64_t position) {
    pthread_mutex_lock(&files->lock);
    while (files->first + 1 < files->count && files->items[files->first + 1].start <= position) {
        const char *path = files->items[files->first++].path;
        if (unlink(path) != 0 && errno != ENOENT) {
            WARN("cannot delete %s: %s", path, strerror(errno));
        }
    }
    pthread_mutex_unlock(&files->lock);
}

void spool_files_free(SpoolFiles *files) {
    if (files->fd >= 0) {
        close(files->fd);
    }
    free(files->items);
}

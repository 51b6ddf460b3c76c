#include "frames/recover.h"

#include "base/interrupt.h"
#include "cli/report.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { SECTOR_BYTES = 512 };

/* After a power cut a file can end in sectors that were never written, which read as zeros and
 * would pass for samples. Returns where they begin, or UINT64_MAX. */
static uint64_t written_size(int fd) {
    static const char zeros[SECTOR_BYTES];
    char sector[SECTOR_BYTES];
    uint64_t written = UINT64_MAX;
    off_t size = lseek(fd, 0, SEEK_END);
    for (off_t at = (size - 1) / SECTOR_BYTES * SECTOR_BYTES; size > 0 && at >= 0;
         at -= SECTOR_BYTES) {
        ssize_t got = pread(fd, sector, sizeof sector, at);
        if (got <= 0 || memcmp(sector, zeros, (size_t)got) != 0) {
            break;
        }
        written = (uint64_t)at;
    }
    return written;
}

static uint64_t sound_size(const Stage *stage) {
    if (!inlet_reads_file(stage->inlet)) {
        return UINT64_MAX;
    }
    bool named = stage->input && strcmp(stage->input, "-") != 0;
    int fd = open(named ? stage->input : "/dev/stdin", O_RDONLY | O_CLOEXEC);
    uint64_t size = written_size(fd);
    close(fd);
    return size;
}

static bool next_sound(Inlet *inlet, uint64_t room, Frame *frame, Error *fault) {
    return inlet_next(inlet, frame, fault) &&
           (frame->size <= room || FAIL(fault, "the file ends in zeros that were never written")) &&
           (frame->kind != FRAME_ROWS || inlet_rows(inlet, frame->table, fault));
}

bool recover_stream(Stage *stage, const Frame *opening, Error *err) {
    const uint64_t limit = sound_size(stage);
    uint64_t kept = opening->size;
    Frame frame;
    Error fault;
    while (next_sound(stage->inlet, limit > kept ? limit - kept : 0, &frame, &fault)) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        kept += frame.size;
        frame.bytes = NULL;
        if (!stage_put(stage, &frame, err)) {
            return false;
        }
    }
    if (interrupt_requested()) {
        return FAIL(err, "interrupted");
    }
    WARN("kept the first %" PRIu64 " bytes; %s", kept, fault.text);
    return true;
}

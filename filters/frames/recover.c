#include "frames/recover.h"

#include "base/interrupt.h"
#include "cli/report.h"
#include "stream/transport.h"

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

/* Where the sound part of a stream ends, and why. */
typedef struct {
    uint64_t size;
    Error reason;
} Limit;

static bool next_sound(Inlet *inlet, const Limit *limit, Frame *frame, Error *fault) {
    if (!inlet_next(inlet, frame, fault)) {
        return false;
    }
    if (frame->position + frame->size > limit->size) {
        *fault = limit->reason;
        return false;
    }
    return frame->kind != FRAME_ROWS || inlet_rows(inlet, frame->table, fault);
}

/* A checksum comes after the bytes that it covers, so a file is read through once beforehand. */
static void find_limit(const char *path, Limit *limit) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    limit->size = written_size(fd);
    close(fd);
    error_set(&limit->reason, ERROR_DATA, "the file ends in zeros that were never written");
    Error fault;
    Receiver *receiver = receiver_open(path, &fault);
    Inlet *inlet = receiver ? inlet_new(receiver) : NULL;
    Frame frame = {0};
    while (inlet && frame.kind != FRAME_CLOSE && inlet_next(inlet, &frame, &fault) &&
           frame.position + frame.size < limit->size) {
    }
    if (inlet && inlet_is_damaged(inlet)) {
        *limit = (Limit){inlet_verified_size(inlet), fault};
    }
    inlet_free(inlet);
}

bool recover_stream(Stage *stage, const Frame *opening, Error *err) {
    Limit limit = {UINT64_MAX};
    if (inlet_reads_file(stage->inlet)) {
        find_limit(stage->input && strcmp(stage->input, "-") != 0 ? stage->input : "/dev/stdin",
                   &limit);
    }
    uint64_t kept = opening->size;
    Frame frame;
    Error fault;
    while (next_sound(stage->inlet, &limit, &frame, &fault)) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        kept = frame.position + frame.size;
        frame.bytes = NULL;
        if (!stage_put(stage, &frame, err)) {
            return false;
        }
    }
    if (interrupt_requested()) {
        return FAIL(err, "interrupted");
    }
    if (inlet_is_damaged(stage->inlet) && kept > inlet_verified_size(stage->inlet)) {
        return FAIL(err, "the stream is damaged; save it to a file, and recover that");
    }
    /* The fault's remedy is this very program. */
    const char *remedy = strstr(fault.text, "; frames --recover");
    WARN("kept the first %" PRIu64 " bytes; %.*s", kept,
         (int)(remedy ? (size_t)(remedy - fault.text) : strlen(fault.text)), fault.text);
    return true;
}

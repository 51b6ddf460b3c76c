#include "acquire/live/data_age.h"

#include "base/clock.h"
#include "formats/wait.h"

#include <sys/stat.h>
#include <unistd.h>

/* Samples that come in a burst after a stall are as old as their own times say. */
static double arrival_of(DataAge *age, const Frame *frame) {
    age->signal = age->signal == NULL && frame->signal != NULL ? frame->stream : age->signal;
    if (age->caught_up == 0) {
        return NAN;
    }
    if (frame->stream != age->signal) {
        return age->caught_up;
    }
    if (frame->kind == FRAME_GAP ||
        (frame->kind == FRAME_SAMPLES && frame->block.clock != age->clock)) {
        age->offset = (ClockOffset){0};
    }
    if (frame->kind != FRAME_SAMPLES) {
        return age->caught_up;
    }
    age->clock = frame->block.clock;
    const double end = block_time(&frame->block, frame->signal, frame->block.count);
    return end + clock_offset_add(&age->offset, end, age->caught_up);
}

bool data_age_next(DataAge *age, Reader *reader, Frame *frame, Error *err) {
    if (age->caught_up == 0 && !age->has_backlog) {
        age->caught_up = clock_calendar();
    }
    live_take_waking();
    *frame = (Frame){0};
    if (!reader->next(reader, frame, err)) {
        return false;
    }
    const double woke = live_take_waking();
    if (woke > 0 && (age->has_given || !age->has_backlog)) {
        age->caught_up = woke;
    }
    age->has_given |= frame->kind == FRAME_SAMPLES || frame->kind == FRAME_ROWS;
    if (frame->rig.arrival == 0) {
        frame->rig.arrival = arrival_of(age, frame);
    }
    return true;
}

bool address_is_pipe(const char *address) {
    struct stat status;
    return (strcmp(address, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(address, &status)) ==
               0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

bool follows_file(const char *address, const ReadOptions *options) {
    return options->follow && format_of_address(address) == NULL && !address_is_pipe(address);
}

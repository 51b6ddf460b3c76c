#include "simulate/recorder.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "formats/blackrock/nsx_writer.h"
#include "formats/text_writer.h"
#include "stream/pace.h"

static bool start_streams(Recorder *recorder, const Table *trials, Error *err) {
    table_add_columns_of(&recorder->decided, trials);
    table_add_column(&recorder->events, "time", "s");
    table_add_column(&recorder->events, "label", NULL);
    if (recorder->several_clocks) {
        table_add_column(&recorder->events, CLOCK_COLUMN, NULL);
    }
    Frame signal = {.kind = FRAME_SIGNAL, .stream = "signal", .signal = &recorder->signal};
    return stage_put_rows(recorder->stage, "trials", &recorder->decided, err) &&
           stage_put_rows(recorder->stage, "events", &recorder->events, err) &&
           stage_put(recorder->stage, &signal, err);
}

static bool put_events(Recorder *recorder, const Cue *cues, size_t count, Error *err) {
    Table *events = &recorder->events;

    for (size_t i = 0; i < count; i++) {
        if (cues[i].code != CODE_NONE) {
            table_add_row(events, (Cell[]){cues[i].time, cues[i].code, (double)recorder->clock});
        }
    }
    return stage_move_rows(recorder->stage, "events", events, err);
}

/* Puts the rows from `*sent` up to `count`. */
static bool put_trials(Recorder *recorder, const Table *trials, size_t *sent, size_t count,
                       Error *err) {
    Table *decided = &recorder->decided;

    table_append(decided, trials, *sent, count - *sent);
    *sent = count;
    return stage_move_rows(recorder->stage, "trials", decided, err);
}

bool recorder_stream(Recorder *recorder, Session *session, Table *trials, Error *err) {
    Stage *stage = recorder->stage;
    bool live = recorder->speed > 0;
    Frame gap = {
        .kind = FRAME_GAP, .stream = "signal", .signal = &recorder->signal, .text = "new session"};
    bool ok =
        recorder->clock++ == 0 ? start_streams(recorder, trials, err) : stage_put(stage, &gap, err);
    size_t sent = 0;
    ok = ok && (live || put_trials(recorder, trials, &sent, trials->row_count, err));
    double began = clock_seconds();
    Block block;
    const Cue *cues;
    size_t count;
    while (ok && !(live && interrupt_requested()) && session_next(session, &block, &cues, &count)) {
        block.clock = recorder->clock;
        double recorded = block_time(&block, &recorder->signal, block.count);
        ok = (!live || pace_wait(stage, began + recorded / recorder->speed, err)) &&
             put_events(recorder, cues, count, err) &&
             stage_put_block(stage, "signal", &recorder->signal, &block, err) &&
             (!live || count == 0 ||
              put_trials(recorder, trials, &sent, cues[count - 1].trials_decided, err));
    }
    return ok;
}

static bool write_nsx(Recorder *recorder, Output *output, Session *session, Error *err) {
    size_t length = session_length(session);
    if (length > UINT32_MAX) {
        return FAIL(err, "%s: too long for an NSx packet; give fewer --session-trials",
                    output->name);
    }
    OWNED_BY(buffer_free) Buffer headers = {0};
    nsx_add_headers(&headers, &recorder->signal, (uint32_t)length);
    bool ok = output_write(output, headers.bytes, headers.size, err);
    Block block;
    const Cue *cues;
    size_t count;
    while (ok && session_next(session, &block, &cues, &count)) {
        size_t size = block.count * signal_row_size(&recorder->signal);
        ok = output_write(output, block.samples, size, err) &&
             stage_progress(recorder->stage, (size_t)block.start, length, err);
    }
    return ok;
}

bool recorder_save(Recorder *recorder, const char *stem, Session *session, const Table *trials,
                   Error *err) {
    OWNED_BY(output_discard) Output nsx = {0};
    OWNED_BY(output_discard) Output csv = {0};
    const char *path = intern_format("%s.%s", stem, nsx_extension(recorder->signal.rate));
    return output_open(&nsx, path, err) && write_nsx(recorder, &nsx, session, err) &&
           output_open(&csv, intern_format("%s.csv", stem), err) &&
           csv_write_table(trials, &csv, err) && output_commit(&nsx, err) &&
           output_commit(&csv, err);
}

void recorder_free(Recorder *recorder) {
    signal_free(&recorder->signal);
    table_free(&recorder->events);
    table_free(&recorder->decided);
}

/* Recordings, tables and saved streams to frames. */
#include "acquire/live/live.h"
#include "acquire/outline.h"
#include "base/limits.h"
#include "stream/source.h"

static Spellings spellings;
static ReadOptions how = {.spellings = &spellings};
static Names sources;
static const char *separator;
static Reader *reader;

static const Option options[] = {
    {NULL, "SOURCE",
     "a recording, table or saved stream, as a file, - or an endpoint; NAME=SOURCE puts "
     "NAME. before its streams",
     .each = &sources, .listed = formats_read},
    {"input", "SOURCE", "the same as an operand; with no source, standard input is read",
     .letter = 'i', .each = &sources},
    {"concat", NULL, "the sources are sessions, in this order: append like-named streams",
     .flag = &how.concat},
    {"dates", "auto|mdy|dmy|ymd|none", "read the sources in the order of the dates in their names",
     .choice = &how.dates, .initial = "auto"},
    {"join", NULL, "the recordings ran together, as a file a channel does: make them one signal",
     .flag = &how.join},
    {"info", NULL, "print what each source holds, instead of reading it",
     .flag = &how.selection.outline},
    {"stream", "NAMES",
     "keep only these signals of a recording, or its spikes; a part of a name will do",
     .list = &how.selection.streams},
    {"from", "S", "leave out samples and events before this time",
     .number = &how.selection.time.from},
    {"to", "S", "leave out samples and events from this time on", .number = &how.selection.time.to},
    {"words", NULL, "give digital lines as one code, instead of an event for each edge",
     .flag = &how.selection.words},
    {"channels", "NAMES", "keep only these channels, in this order", .list = &how.channels},
    {"block", "MS", "the longest block of samples, instead of a second or 256 KiB",
     .number = &how.block_ms, .positive = true},
    {"rate", "HZ", "read a table, or bare samples, as a signal of this rate", .number = &how.rate,
     .min = 1e-6, .max = 1e9},
    {"gain", "UV", "microvolts for each unit of such a signal", .number = &how.gain,
     .positive = true},
    {"raw", "int16|int32|float32|float64",
     "read bare little-endian samples, one of each channel in turn", .choice = &how.raw_type,
     .given = &how.raw},
    {"channel-count", "N", "the number of channels in bare samples", .integer = &how.channel_count,
     .min = 1, .max = MAX_CHANNELS},
    {"columns", "NAMES", "names for the columns of a table without a header, or of bare samples",
     .list = &how.columns},
    {"header", "LINE", "the line that has the names of the columns", .integer = &how.header_line,
     .min = 1, .max = 200},
    {"separator", "CHAR", "what separates fields, such as '|' or tab", .text = &separator},
    {"decimal", "auto|point|comma", "the decimal mark", .choice = &how.decimal, .initial = "auto"},
    {"encoding", "NAME", "the encoding of text that is not UTF-8, as iconv -l lists it",
     .text = &how.encoding},
    {"labels", "COLS", "numbers in these columns are names: 007 in rat becomes rat_007",
     .list = &spellings.labelled},
    {"sheet", "NAME", "the sheet of a workbook to read, by its name or number", .text = &how.sheet},
    {"variables", "NAMES", "what to read of a MATLAB or MED-PC file, such as data.choice or C,R",
     .list = &how.variables},
    {"events", "ARRAY", "the MED-PC array whose values are TIME.CODE, to make events of",
     .text = &how.events},
    {"tick", "S", "the seconds in each unit of those times", .number = &how.tick, .positive = true},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    if (separator != NULL) {
        const char *text = strcmp(separator, "tab") == 0 ? "\t" : separator;
        if (strlen(text) != 1 || strchr("\"\r\n", text[0]) != NULL) {
            return FAIL_USAGE(err, "--separator takes one character, or the word tab");
        }
        how.separator = text[0];
    }
    if (sources.count == 0) {
        names_add(&sources, intern("-"));
    }
    if (!selection_complete(&how.selection, err)) {
        return false;
    }
    if (how.selection.outline) {
        stage->answered = true;
        return outline_print(&sources, &how, stage->output, err);
    }
    how.outlet = &stage->outlet;
    how.failure = err;
    reader = live_open(&sources, &how, stage, err);
    if (reader == NULL) {
        return false;
    }
    opening_inherit(&stage->opening, &reader->opening);
    stage->opening.main = reader->opening.main;
    return true;
}

static bool copy_frames(Stage *stage, Error *err) {
    enum { PROGRESS_STEPS = 1000 };
    for (size_t i = 0; i < reader->catalogue.count; i++) {
        const Frame declaration = stream_declaration(reader->catalogue.streams[i]);
        if (!stage_put(stage, &declaration, err)) {
            return false;
        }
    }
    for (Frame frame; live_next(reader, stage, &frame, err);) {
        if (frame.kind == FRAME_CLOSE) {
            return true;
        }
        const size_t done = (size_t)(reader->progress * PROGRESS_STEPS);
        if (!stage_put(stage, &frame, err) ||
            (!stage->opening.live && !stage_progress(stage, done, PROGRESS_STEPS, err))) {
            return false;
        }
    }
    return false;
}

static bool run(Stage *stage, Error *err) {
    const bool copied = copy_frames(stage, err);
    reader_close(reader);
    return copied;
}

int main(int argc, char **argv) {
    static const Source acquire = {
        .usage = {"acquire", "read recordings, trial tables and saved streams", options,
                  live_options},
        .setup = setup,
        .run = run,
    };
    const int status = source_main(&acquire, argc, argv);
    spellings_free(&spellings);
    return status;
}

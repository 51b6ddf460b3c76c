/* plot-export: ends a pipeline with a table, a signal, a figure or a report. */
#include "analysis/export/exporter.h"
#include "stream/sink.h"

static ExportSettings settings;

static const Option options[] = {
    {"table", "NAME", "the table to take, instead of the last stage's main output", .letter = 't',
     .text = &settings.table},
    {"signal", "NAME", "the signal to take", .letter = 's', .text = &settings.signal},
    {"columns", "COLS", "only these columns or channels, in this order", .list = &settings.columns},
    {"where", "EXPR", "only the rows or samples for which this is true", .text = &settings.where},
    {"output", "FILE", "a file to write instead of standard output; may be repeated", .letter = 'o',
     .each = &settings.outputs},
    {"format", "NAME", "the format, where no extension gives it", .text = &settings.format},
    {0},
};

static Exporter exporter;

static bool setup(Stage *stage, Error *err) {
    (void)stage;
    return exporter_init(&exporter, &settings, err);
}

static bool flow(Stage *stage, const Frame *frame, Error *err) {
    return exporter_take(&exporter, stage, frame, err);
}

static bool idle(Stage *stage, Error *err) {
    (void)stage;
    return exporter_flush(&exporter, err);
}

int main(int argc, char **argv) {
    static const Sink sink = {
        .usage = {"plot-export", "write tables, signals, figures and reports", options},
        .setup = setup,
        .flow = flow,
        .idle = idle,
    };
    int status = sink_main(&sink, argc, argv);
    exporter_free(&exporter);
    return status;
}

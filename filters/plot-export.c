/* plot-export: ends a pipeline with a table, a signal, a figure or a report. */
#include "plot-export/kinds/kinds.h"
#include "plot-export/live.h"
#include "stream/sink.h"

static ExportSettings settings;
static Names parts;

static const Option options[] = {
    {"table", "NAME", "the table to take, instead of the last stage's main output", .letter = 't',
     .text = &settings.table},
    {"signal", "NAME", "the signal to take", .letter = 's', .text = &settings.signal},
    {"columns", "COLS", "only these columns or channels, in this order", .list = &settings.columns},
    {"where", "EXPR", "only the rows or samples for which this is true", .text = &settings.where},
    {"output", "FILE", "a file to write instead of standard output; may be repeated", .letter = 'o',
     .each = &settings.outputs},
    {"format", "NAME", "the format, where no extension gives it", .text = &settings.format,
     .listed = target_format_names},
    {"start", "TIME", "for EDF and NWB, the date and time at which the clock read 0",
     .text = &settings.start},
    {"live", NULL, "draw the figure again as data arrive", .flag = &settings.live},
    {NULL, "PART", "figures (.svg) and pages (.html) to join into a report", .each = &parts},
    {0},
};

#define FIGURE settings.figure

static const Option figure_options[] = {
    {"plot", "KIND", "the kind of figure, if not a line or, for a signal, traces",
     .text = &FIGURE.kind_name, .listed = figure_kind_names},
    {"x", "COLS", "the column along the x axis; several make a panel each", .list = &FIGURE.x},
    {"y", "COLS", "the columns to draw, a series each", .list = &FIGURE.y},
    {"z", "COL", "the colour of a map", .text = &FIGURE.z},
    {"error", "COLS", "the error either side of each --y column, or - for none",
     .list = &FIGURE.error},
    {"low", "COLS", "the lower end of each --y column's interval", .list = &FIGURE.low},
    {"high", "COLS", "its upper end", .list = &FIGURE.high},
    {"stars", "COL", "p-values, or labels, to mark their rows with, if not p_corrected; - for none",
     .bare = "p_corrected", .text = &FIGURE.stars},
    {"fit", NULL, "add a least-squares line to each scatter", .flag = &FIGURE.fit},
    {"by", "COLS", "a series for each group of rows", .list = &FIGURE.by},
    {"panel", "COLS", "a panel for each group of rows", .list = &FIGURE.panel},
    {"order", "VALUES", "the series, panels or categories to put first", .list = &FIGURE.order},
    {"separate", NULL, "a panel for each --y column", .flag = &FIGURE.separate},
    {"across", "N", "panels in a row", .integer = &FIGURE.across, .min = 1, .max = MAX_PANELS},
    {"free", NULL, "give each panel ranges of its own", .flag = &FIGURE.free_axes},
    {"title", "TEXT", "the title of a figure, table or report", .text = &FIGURE.title},
    {"caption", "TEXT", "its caption in a report, or a report's introduction",
     .text = &FIGURE.caption},
    {"labels", "NAMES", "what to call the --y columns", .list = &FIGURE.labels},
    {"x-label", "TEXT", "the x axis' label; may be repeated for each --x column",
     .each = &FIGURE.x_labels},
    {"y-label", "TEXT", "the y axis' label; may be repeated with --separate",
     .each = &FIGURE.y_labels},
    {"z-label", "TEXT", "the colour bar's label", .text = &FIGURE.z_label},
    {"last", "SPAN", "show only this much of x, back from its latest value", .number = &FIGURE.last,
     .positive = true},
    {"x-range", "A,B", "the ends of the x axis", .interval = &FIGURE.x_range},
    {"y-range", "A,B", "the ends of the y axis", .interval = &FIGURE.y_range},
    {"z-range", "A,B", "the ends of the colour bar", .interval = &FIGURE.z_range},
    {"log", "AXES", "the logarithmic axes, of x, y and z, or none", .list = &FIGURE.log},
    {"x-line", "X,...", "vertical reference lines", .numbers = &FIGURE.x_lines},
    {"y-line", "Y,...", "horizontal reference lines", .numbers = &FIGURE.y_lines},
    {"diagonal", NULL, "the reference line y = x, in square panels", .flag = &FIGURE.diagonal},
    {"size", "W,H", "the figure's width and height in millimetres", .numbers = &FIGURE.size},
    {0},
};

static Exporter exporter;
static Live live = {.exporter = &exporter};

static bool setup(Stage *stage, Error *err) {
    if ((FIGURE.kind_name && !figure_kind_named(FIGURE.kind_name, err)) ||
        !exporter_init(&exporter, &settings, err)) {
        return false;
    }
    if (parts.count > 0 && (exporter.target_count > 1 || stage->input)) {
        return FAIL_USAGE(err, "a report is joined from its parts alone, into one file");
    }
    stage->answered = parts.count > 0;
    return parts.count == 0 || report_join(&parts, &FIGURE, exporter.targets, err);
}

/* A reader's leaving is no failure, unless it keeps other files from being written. */
static bool failed(Error *err) {
    err->kind = err->kind == ERROR_HANGUP && exporter.target_count > 1 ? ERROR_DATA : err->kind;
    return false;
}

static bool flow(Stage *stage, const Frame *frame, Error *err) {
    bool ok = exporter_take(&exporter, stage, frame, err) &&
              (!settings.live || live_notice(&live, stage, frame, err));
    return ok || failed(err);
}

static bool idle(Stage *stage, Error *err) {
    (void)stage;
    return exporter_flush(&exporter, err) || failed(err);
}

int main(int argc, char **argv) {
    static const Sink sink = {
        .usage = {"plot-export", "write tables, signals, figures and reports", options,
                  figure_options},
        .setup = setup,
        .flow = flow,
        .idle = idle,
    };
    int status = sink_main(&sink, argc, argv);
    live_free(&live);
    exporter_free(&exporter);
    return status;
}

#include "tracking/tracking.h"

#include "base/memory.h"
#include "stream/filter.h"
#include "tracking/fitting.h"

Tracking tracking;

static const Option options[] = {
    {"reward", "COL", "the outcome to learn from", .text = &tracking.feeds[INPUT_REWARD].text,
     .initial = "reward"},
    {"v0", "V|COL", "the first prediction: 0, or with --fit the subject's own, unless given",
     .text = &tracking.feeds[INPUT_START].text},
    {"reset", "COLS", "start afresh wherever these change", .list = &tracking.reset},
    {"fit", "COL", "fit the parameters to these predictions of the subject's",
     .text = &tracking.feeds[INPUT_REPORT].text},
    {"truth", "COL", "add the squared error of the estimate against this",
     .text = &tracking.outcomes.truth},
    {"keep", "COLS", "write only these columns, old or new", .list = &tracking.shape.keep,
     .matches_output = true},
    {0},
};

bool tracking_setup(Stage *stage, Error *err) {
    const char *report = tracking.feeds[INPUT_REPORT].text;
    InputFeed *first = &tracking.feeds[INPUT_START];
    if (!first->text) {
        first->text = report ? report : "0";
    }
    if (report) {
        stage->opening.main = stage_prefixed(stage, "fits");
    }
    return feeds_parse(tracking.feeds, err);
}

static bool is_fitting(void) {
    return tracking.feeds[INPUT_REPORT].text != NULL;
}

static Modes modes(const Stage *stage) {
    (void)stage;
    return (Modes){.holds_table = is_fitting(), .consumes_table = true};
}

static bool put_rows(Stage *stage, const Table *table, Error *err) {
    return stage_put_rows(stage, stage->table, view_rows(&tracking.view, table), err);
}

static bool start(Stage *stage, Table *table, Error *err) {
    return feeds_bind(tracking.feeds, table, err) &&
           episodes_init(&tracking.episodes, table, &stage->by, &tracking.reset, err) &&
           outcomes_add(&tracking.outcomes, stage, table,
                        table->columns[tracking.feeds[INPUT_REWARD].column].unit, err) &&
           view_init(&tracking.view, table, &tracking.shape, err) && put_rows(stage, table, err);
}

static TrackerState *state_of(size_t group) {
    if (group == tracking.state_count) {
        RESERVE(tracking.states, tracking.state_capacity, group + 1);
        tracking.states[tracking.state_count++] = tracker_state_new(&tracking.tracker);
    }
    return tracking.states[group];
}

static void follow(EpisodeStep step, const Course *course, size_t from, size_t to) {
    TrackerState *learner = state_of(step.group);
    Tracker tracker = tracking.tracker;
    tracker.branch = step.group;
    if (tracking.fitted) {
        tracker.values = &tracking.fitted[step.group * tracker.parameter_count];
    }
    learner->started = learner->started && !step.fresh;
    if (!isnan(tracker.values[0])) {
        tracker_follow(learner, &tracker, course, from, to);
    }
}

static bool flow(Stage *stage, Table *table, Error *err) {
    Course course;
    if (!feeds_read(tracking.feeds, table, course.inputs, err)) {
        return false;
    }
    outcomes_aim(&tracking.outcomes, table, &course);
    for (size_t row = 0, end; row < table->row_count; row = end) {
        EpisodeStep step;
        if (!episodes_step(&tracking.episodes, table, row, &step, err)) {
            return false;
        }
        end = row + episodes_extent(&tracking.episodes, table, row);
        follow(step, &course, row, end);
    }
    return outcomes_finish(&tracking.outcomes, table, &course, err) && put_rows(stage, table, err);
}

static bool mark(Stage *stage, Mark progress, Error *err) {
    Frame frame = {FRAME_MARK, stage->table, .table = &tracking.view.table, .mark = progress};
    return is_fitting() || stage_put(stage, &frame, err);
}

static bool drain(Stage *stage, Table *table, Error *err) {
    return !is_fitting() || (fitting_run(&tracking, stage, table, err) && flow(stage, table, err));
}

int tracking_main(Usage usage, bool (*setup)(Stage *, Error *), int argc, char **argv) {
    usage.more_options = options;
    const Filter filter = {usage, .setup = setup, .modes = modes,
                           .table = {start, flow, mark, .grouped = true}, .drain = drain};
    return filter_main(&filter, argc, argv);
}

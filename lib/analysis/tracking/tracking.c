#include "analysis/tracking/tracking.h"

#include "analysis/tracking/fitting.h"
#include "base/memory.h"

Tracking tracking;

const Option tracking_options[] = {
    {"reward", "COL", "the outcome to learn from", .text = &tracking.feeds[INPUT_REWARD].text,
     .initial = "reward"},
    {"v0", "V|COL", "the first prediction: 0, or with --fit the subject's own, unless given",
     .text = &tracking.feeds[INPUT_START].text},
    {"reset", "COLS", "start afresh wherever these change", .list = &tracking.reset},
    {"fit", "COL", "fit the parameters to these predictions of the subject's",
     .text = &tracking.feeds[INPUT_REPORT].text},
    {"truth", "COL", "add the squared error of the estimate against this",
     .text = &tracking.outcomes.truth},
    {"only", "COLS", "add these columns and no others", .list = &tracking.outcomes.only},
    {0},
};

bool tracking_setup(Stage *stage, Error *err) {
    const char *report = tracking.feeds[INPUT_REPORT].text;
    Feed *start = &tracking.feeds[INPUT_START];
    if (!start->text) {
        start->text = report ? report : "0";
    }
    if (report) {
        stage->hold_table = true;
        stage->opening.main = stage_prefixed(stage, "fits");
    }
    return feeds_parse(tracking.feeds, err) &&
           outcomes_choose(&tracking.outcomes, &tracking.details, err);
}

bool tracking_start(Stage *stage, Table *table, Error *err) {
    return feeds_bind(tracking.feeds, table, err) &&
           episodes_init(&tracking.episodes, table, &stage->by, &tracking.reset, err) &&
           outcomes_add(&tracking.outcomes, stage, table,
                        table->columns[tracking.feeds[INPUT_REWARD].column].unit, err);
}

static Learner *learner_of(size_t group) {
    if (group == tracking.learner_count) {
        RESERVE(tracking.learners, tracking.learner_capacity, group + 1);
        tracking.learners[tracking.learner_count++] = learner_new(&tracking.tracker);
    }
    return tracking.learners[group];
}

static void follow(EpisodeStep step, const Track *track, size_t from, size_t to) {
    Learner *learner = learner_of(step.group);
    Tracker tracker = tracking.tracker;
    tracker.branch = step.group;
    if (tracking.fitted) {
        tracker.values = &tracking.fitted[step.group * tracker.parameter_count];
    }
    if (isnan(tracker.values[0])) {
        for (size_t row = from; row < to; row++) {
            track->prediction[row] = track->estimate[row] = CELL_MISSING;
        }
        return;
    }
    learner->started = learner->started && !step.fresh;
    learner_follow(learner, &tracker, track, from, to);
}

bool tracking_flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    Track track;
    if (!feeds_read(tracking.feeds, table, track.inputs, err)) {
        return false;
    }
    outcomes_aim(&tracking.outcomes, table, &track);
    for (size_t row = 0, end; row < table->row_count; row = end) {
        EpisodeStep step;
        if (!episodes_step(&tracking.episodes, table, row, &step, err)) {
            return false;
        }
        end = row + episodes_extent(&tracking.episodes, table, row);
        follow(step, &track, row, end);
    }
    return outcomes_finish(&tracking.outcomes, table, &track, err);
}

bool tracking_drain(Stage *stage, Table *table, Error *err) {
    return !stage->hold_table ||
           (fitting_run(&tracking, stage, table, err) && tracking_flow(stage, table, err));
}

#include "tracking/fitting.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "learn/tracking/tracker_fit.h"
#include "table/results.h"

enum { GROUPS_BETWEEN_CHECKS = 32 };

typedef struct {
    Tracking *job;
    const double *inputs[INPUT_COUNT];
    Episodes episodes;
    Partition partition;
    bool *fresh; /* for each row */
    TrackerFit *fits;
    size_t first_group; /* of those being fitted now */
} Fitting;

static void fitting_free(Fitting *fitting) {
    episodes_free(&fitting->episodes);
    partition_free(&fitting->partition);
    free(fitting->fresh);
    free(fitting->fits);
}

static bool find_episodes(Fitting *fitting, const Stage *stage, const Table *table, Error *err) {
    if (!episodes_init(&fitting->episodes, table, &stage->by, &fitting->job->reset, err)) {
        return false;
    }
    fitting->fresh = NEW(bool, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        EpisodeStep step;
        if (!episodes_step(&fitting->episodes, table, row, &step, err)) {
            return false;
        }
        fitting->fresh[row] = step.fresh;
    }
    fitting->partition = groups_partition(&fitting->episodes.groups, table);
    return true;
}

static void fit_group(void *context, size_t index) {
    Fitting *fitting = context;
    const Tracking *job = fitting->job;
    const size_t group = fitting->first_group + index;
    const size_t *rows = &fitting->partition.rows[fitting->partition.starts[group]];
    const size_t count = fitting->partition.starts[group + 1] - fitting->partition.starts[group];

    OWNED bool *fresh = NEW(bool, count);
    OWNED double *gathered = NEW(double, INPUT_COUNT *count);
    Reporter subject = {count, .fresh = fresh,
                        .starts_from_report =
                            fitting->inputs[INPUT_START] == fitting->inputs[INPUT_REPORT]};
    for (size_t trial = 0; trial < count; trial++) {
        fresh[trial] = fitting->fresh[rows[trial]];
    }
    for (size_t input = 0; input < INPUT_COUNT; input++) {
        for (size_t trial = 0; fitting->inputs[input] && trial < count; trial++) {
            gathered[input * count + trial] = fitting->inputs[input][rows[trial]];
        }
        subject.inputs[input] = &gathered[input * count];
    }

    Tracker tracker = job->tracker;
    tracker.branch = group;
    double *values = &job->fitted[group * tracker.parameter_count];
    fitting->fits[group] = tracker_fit(&tracker, job->parameters, &subject, values);
    for (size_t i = 0; isnan(fitting->fits[group].sigma) && i < tracker.parameter_count; i++) {
        values[i] = NAN;
    }
}

static const char *status_of(TrackerFit fit) {
    if (isnan(fit.sigma)) {
        return "too_few_trials";
    }
    return isnan(fit.nll) ? "exact_fit" : "ok";
}

static void put_fit(ResultRow *row, const Tracking *job, TrackerFit fit, const double *values) {
    const double n = (double)fit.scored;
    const double k = (double)fit.free_count;
    result_put(row, "n", n);
    for (size_t i = 0; i < job->tracker.parameter_count; i++) {
        result_put(row, job->parameters[i].name, values[i]);
    }
    result_put(row, "sigma", fit.sigma);
    result_put(row, "parameters", k);
    result_put(row, "nll", fit.nll);
    result_put(row, "aic", 2 * fit.nll + 2 * k);
    result_put(row, "bic", 2 * fit.nll + k * log(n));
    result_put(row, "status", cell_label(status_of(fit)));
}

static bool put_fits(const Fitting *fitting, Stage *stage, const Table *table, Error *err) {
    const Tracking *job = fitting->job;
    OWNED_BY(table_free) Table result = {0};
    ResultRow heading = results_heading(&result, &fitting->episodes.groups, table);
    put_fit(&heading, job, (TrackerFit){0}, job->tracker.values);
    if (!results_check(&heading, err)) {
        return false;
    }
    for (size_t group = 0; group < fitting->partition.count; group++) {
        ResultRow row = results_add_row(&result, &fitting->episodes.groups, group);
        put_fit(&row, job, fitting->fits[group],
                &job->fitted[group * job->tracker.parameter_count]);
    }
    return stage_put_rows(stage, stage_prefixed(stage, "fits"), &result, err);
}

bool fitting_run(Tracking *job, Stage *stage, const Table *table, Error *err) {
    OWNED_BY(fitting_free) Fitting fitting = {.job = job};
    if (!feeds_read(job->feeds, table, fitting.inputs, err) ||
        !find_episodes(&fitting, stage, table, err)) {
        return false;
    }
    const size_t count = fitting.partition.count;
    fitting.fits = NEW(TrackerFit, count);
    job->fitted = NEW(double, count * job->tracker.parameter_count);
    const size_t at_once = GROUPS_BETWEEN_CHECKS * parallel_threads();
    for (; fitting.first_group < count; fitting.first_group += at_once) {
        if (!stage_progress(stage, fitting.first_group, count, err)) {
            return false;
        }
        parallel_for(size_min(at_once, count - fitting.first_group), fit_group, &fitting);
    }
    return put_fits(&fitting, stage, table, err);
}

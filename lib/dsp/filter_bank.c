/* Slow filters need long margins and fast ones many bins, so the filters are sorted into ranges of
 * similar length, each with tiles of its own. */

#include "dsp/filter_bank.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "dsp/filter_range.h"

static const double RANGE_RATIO = 5; /* of a range's longest filter to its shortest */

/* Fewer would not repay a thread's start, or its own copy of the filters. */
enum { OUTPUTS_PER_THREAD = 16 };

/* What one thread needs to measure its share of the outputs, or of the tracks. */
typedef struct {
    Span share;
    size_t range_count;
    FilterRange **ranges;
} Worker;

typedef struct {
    SpectralEstimator estimator;
    size_t filter_count;
    size_t worker_count;
    Worker *workers;
} FilterBank;

typedef struct {
    const FilterBank *bank;
    Windows windows;
    float *power;
    float complex *coefficients;
} Job;

/* A Morlet band has a wavelet at each step of the resolution, and a Hilbert band one filter. */
size_t filter_bank_filter_count(const EstimatorPlan *plan, size_t band) {
    double steps = (plan->bands[band].to - plan->bands[band].from) / plan->resolution;
    return plan->method == ESTIMATOR_MORLET ? (size_t)(steps + 1e-9) + 1 : 1;
}

static Passband passband_of(const EstimatorPlan *plan, size_t band, size_t index) {
    double centre = plan->bands[band].from + (double)index * plan->resolution;
    Interval edges = plan->method == ESTIMATOR_MORLET ? (Interval){centre, centre}
                                                      : estimator_band_edges(plan, band);
    double width = plan->span.to - plan->span.from;
    double share = width > 0 ? (centre - plan->span.from) / width : 0;
    double cycles = plan->cycles.from + share * (plan->cycles.to - plan->cycles.from);
    double spread =
        plan->spreads && plan->spreads[band] > 0 ? plan->spreads[band] : edges.from / cycles;
    return (Passband){edges.from / plan->rate, edges.to / plan->rate, spread / plan->rate};
}

static Passband last_passband(const EstimatorPlan *plan, size_t band) {
    return passband_of(plan, band, filter_bank_filter_count(plan, band) - 1);
}

Reach filter_bank_reach(const EstimatorPlan *plan, size_t band) {
    double reach =
        fmax(passband_reach(passband_of(plan, band, 0)), passband_reach(last_passband(plan, band)));
    return (Reach){reach, reach};
}

/* Odd, so that one is at the middle. */
size_t filter_bank_look_count(const EstimatorPlan *plan, size_t length) {
    double spacing = plan->spacing > 0 ? plan->spacing : INFINITY;
    for (size_t band = 0; plan->spacing == 0 && band < plan->band_count; band++) {
        spacing = fmin(spacing, passband_time_scale(last_passband(plan, band)));
    }
    return size_min((size_t)ceil((double)length / spacing) | 1, length);
}

static BankFilter *list_filters(const EstimatorPlan *plan, size_t *count) {
    BankFilter *filters = NULL;
    size_t capacity = 0;
    for (size_t band = 0; band < plan->band_count; band++) {
        size_t in_band = filter_bank_filter_count(plan, band);
        RESERVE(filters, capacity, *count + in_band);
        for (size_t i = 0; i < in_band; i++, ++*count) {
            filters[*count] = (BankFilter){passband_of(plan, band, i), band, *count,
                                           1 / ((double)in_band * plan->rate)};
        }
    }
    return filters;
}

static Worker worker_new(const EstimatorPlan *plan, Span share) {
    Worker worker = {.share = share};
    size_t left = 0;
    OWNED BankFilter *filters = list_filters(plan, &left);
    OWNED BankFilter *taken = NEW(BankFilter, left);
    while (left > 0) {
        double longest = 0;
        for (size_t i = 0; i < left; i++) {
            longest = fmax(longest, passband_sigma(filters[i].passband));
        }
        size_t count = 0;
        for (size_t i = 0; i < left; i++) {
            bool takes = passband_sigma(filters[i].passband) * RANGE_RATIO > longest * (1 + 1e-9);
            *(takes ? &taken[count++] : &filters[i - count]) = filters[i];
        }
        left -= count;
        RESIZE(worker.ranges, worker.range_count + 1);
        worker.ranges[worker.range_count++] = filter_range_new(plan, taken, count);
    }
    return worker;
}

static void do_share(void *context, size_t index) {
    const Job *job = context;
    const EstimatorPlan *plan = &job->bank->estimator.plan;
    const Worker *worker = &job->bank->workers[index];
    for (size_t r = 0; r < worker->range_count; r++) {
        if (job->power) {
            filter_range_measure(worker->ranges[r], job->windows, worker->share, job->power);
        } else {
            size_t looks = filter_bank_look_count(plan, (size_t)span_length(*job->windows.spans));
            filter_range_transform(
                worker->ranges[r], job->windows, worker->share,
                (Coefficients){job->coefficients, looks, job->bank->filter_count});
        }
    }
}

static void measure(SpectralEstimator *estimator, Windows windows, float *power) {
    const FilterBank *self = (FilterBank *)estimator;
    parallel_for(self->worker_count, do_share, &(Job){self, windows, .power = power});
}

static void transform(SpectralEstimator *estimator, Windows windows, float complex *coefficients) {
    const FilterBank *self = (FilterBank *)estimator;
    parallel_for(self->worker_count, do_share, &(Job){self, windows, .coefficients = coefficients});
}

static void release(SpectralEstimator *estimator) {
    FilterBank *self = (FilterBank *)estimator;
    for (Worker *worker = self->workers; worker < self->workers + self->worker_count; worker++) {
        for (size_t r = 0; r < worker->range_count; r++) {
            filter_range_free(worker->ranges[r]);
        }
        free(worker->ranges);
    }
    free(self->workers);
    free(self);
}

SpectralEstimator *filter_bank_new(const EstimatorPlan *plan) {
    FilterBank *self = NEW(FilterBank, 1);
    self->estimator = (SpectralEstimator){
        .plan = *plan, .measure = measure, .transform = transform, .free = release};
    for (size_t band = 0; band < plan->band_count; band++) {
        self->filter_count += filter_bank_filter_count(plan, band);
    }
    size_t total = plan->wants_phase ? plan->track_count : plan->output_count;
    size_t count = size_min(parallel_threads(), divide_up(total, OUTPUTS_PER_THREAD));
    self->worker_count = count;
    self->workers = NEW(Worker, count);
    for (size_t i = 0; i < count; i++) {
        Span share = {(int64_t)(total * i / count), (int64_t)(total * (i + 1) / count)};
        self->workers[i] = worker_new(&self->estimator.plan, share);
    }
    return &self->estimator;
}

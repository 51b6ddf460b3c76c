#include "qlearn/cohort/sampler.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "qlearn/cohort/member.h"
#include "stats/convergence.h"
#include "stats/matrix.h"
#include "stats/random.h"

#include <gsl/gsl_randist.h>

enum { FIRST_WINDOW = 16, LAST_WINDOW = 256, TUNING_SWEEPS = 64, OBSERVATIONS = 64 };
enum { FIRST_SWEEPS = 2000, MOST_SWEEPS = 128000 };

static const double most_rhat = 1.01;
static const double most_subject_rhat = 1.05;
static const double least_ess = 400;

typedef struct {
    const CohortHierarchy *hierarchy;
    const Sampling *sampling;
    gsl_rng *rng;
    CohortMember *members;
    Doubles *points; /* the members' */
    Population population;
    Population proposed;
    Sweep sweep;
    size_t planned; /* sweeps */

    /* The population's rough posterior: mean + root * standard normal. */
    Proposer proposer;
    double *mean;
    double *root;
    double *inverse_root;
    Covariance visited;
} CohortSampler;

static void sampler_free(CohortSampler *sampler) {
    for (size_t s = 0; s < sampler->hierarchy->subject_count; s++) {
        member_free(&sampler->members[s]);
    }
    gsl_rng_free(sampler->rng);
    free(sampler->members);
    free(sampler->points);
    free(sampler->mean);
    free(sampler->root);
    free(sampler->inverse_root);
    covariance_free(&sampler->visited);
}

static void start_population(CohortSampler *sampler) {
    const CohortHierarchy *hierarchy = sampler->hierarchy;
    size_t count = hierarchy->traits.count;
    for (size_t k = 0; k < count; k++) {
        for (size_t s = 0; s < hierarchy->subject_count; s++) {
            sampler->population.at[k] +=
                sampler->points[s * count + k] / (double)hierarchy->subject_count;
        }
        for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
            double unit = hierarchy->traits.lines[k].unit;
            sampler->population.at[k][chain] += gsl_ran_gaussian(sampler->rng, unit / 2);
            sampler->population.at[count + k][chain] =
                sqrt(unit * gsl_ran_flat(sampler->rng, 0.2, 2));
        }
    }
}

static void sampler_init(CohortSampler *sampler, const CohortHierarchy *hierarchy,
                         const Sampling *sampling) {
    size_t count = hierarchy->traits.count;
    size_t size = population_size(hierarchy);
    *sampler = (CohortSampler){
        .hierarchy = hierarchy,
        .sampling = sampling,
        .rng = random_new(sampling->seed, UINT64_MAX),
        .members = NEW(CohortMember, hierarchy->subject_count),
        .points = NEW_ALIGNED(Doubles, (hierarchy->subject_count * count)),
        .sweep = {&sampler->population, &sampler->proposed},
        .proposer = {.step = 0.3},
        .mean = NEW(double, size),
        .root = NEW(double, (size * size)),
        .inverse_root = NEW(double, (size * size)),
        .visited = covariance_new(size),
    };
    deviates_start(&sampler->proposer.deviates, sampling->seed, 0);
    for (size_t s = 0; s < hierarchy->subject_count; s++) {
        member_init(&sampler->members[s], hierarchy, s, sampler->points + s * count,
                    sampling->starts + s * count, sampling->seed);
    }
    start_population(sampler);
}

/* Returns the proposal's part of the log ratio. It is the population itself until the first refit,
 * since the roots start as zero. */
VECTOR_INLINE Doubles propose_population(CohortSampler *sampler) {
    size_t size = sampler->visited.size;
    Doubles before[MAX_POPULATION_SIZE];
    Doubles after[MAX_POPULATION_SIZE];
    for (size_t i = 0; i < size; i++) {
        before[i] = doubles_of(0);
        for (size_t j = 0; j < size; j++) {
            before[i] += sampler->inverse_root[i * size + j] *
                         (sampler->population.at[j] - sampler->mean[j]);
        }
        after[i] = before[i];
    }
    Doubles correction = proposal_step(&sampler->proposer, after, size);
    for (size_t i = 0; i < size; i++) {
        sampler->proposed.at[i] = sampler->population.at[i];
        for (size_t j = 0; j < size; j++) {
            sampler->proposed.at[i] += sampler->root[i * size + j] * (after[j] - before[j]);
        }
    }
    return correction;
}

static void sweep_share(void *context, size_t worker) {
    CohortSampler *sampler = context;
    const CohortHierarchy *hierarchy = sampler->hierarchy;
    size_t first = team_count(hierarchy) * worker / hierarchy->worker_count;
    size_t end = team_count(hierarchy) * (worker + 1) / hierarchy->worker_count;
    for (size_t team = first; team < end; team++) {
        team_sweep(sampler->members, team, &sampler->sweep);
    }
}

VECTORISED static void sweep_once(CohortSampler *sampler) {
    const CohortHierarchy *hierarchy = sampler->hierarchy;
    population_redraw(hierarchy, &sampler->population, sampler->points, sampler->rng);
    Doubles log_ratio = propose_population(sampler);
    log_ratio += population_log_prior(hierarchy, &sampler->proposed) -
                 population_log_prior(hierarchy, &sampler->population);
    parallel_for(hierarchy->worker_count, sweep_share, sampler);
    for (size_t s = 0; s < hierarchy->subject_count; s++) {
        log_ratio += sampler->members[s].log_ratio;
    }
    Longs moved = proposal_accepts(&sampler->proposer, log_ratio);
    proposal_tune(&sampler->proposer, moved, sampler->sweep.gain);
    proposal_take(moved, sampler->proposed.at, sampler->population.at, sampler->visited.size);
    for (size_t s = 0; s < hierarchy->subject_count; s++) {
        member_follow(&sampler->members[s], &moved);
    }
}

static void note_population(CohortSampler *sampler) {
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        double point[MAX_POPULATION_SIZE];
        for (size_t i = 0; i < sampler->visited.size; i++) {
            point[i] = sampler->population.at[i][chain];
        }
        covariance_add(&sampler->visited, point, 1);
    }
}

/* Sweeps, with an observation in every `spacing` of them. */
static bool advance(CohortSampler *sampler, size_t sweeps, size_t spacing) {
    const Sampling *sampling = sampler->sampling;
    Sweep *sweep = &sampler->sweep;
    for (size_t i = 0; i < sweeps; i++) {
        sweep->number++;
        sweep->observe = sweep->number % spacing == 0;
        sweep_once(sampler);
        note_population(sampler);
        if (sweep->number % 16 == 0 &&
            !sampling->progress(sampling->context, sweep->number, sampler->planned)) {
            return false;
        }
    }
    return true;
}

static void refit(CohortSampler *sampler) {
    const double least_variance = 1e-14;
    size_t size = sampler->visited.size;
    for (size_t i = 0; i < size; i++) {
        sampler->mean[i] = sampler->visited.means[i];
    }
    covariance_block(&sampler->visited, 0, 0, size, sampler->root);
    matrix_power(sampler->root, size, least_variance, -0.5, sampler->inverse_root);
    matrix_power(sampler->root, size, least_variance, 0.5, sampler->root);
    covariance_clear(&sampler->visited);
    for (size_t s = 0; s < sampler->hierarchy->subject_count; s++) {
        member_refit(&sampler->members[s]);
    }
}

static bool warm_up(CohortSampler *sampler) {
    sampler->sweep.gain = 0.3;
    for (size_t window = FIRST_WINDOW; window < LAST_WINDOW; window *= 2) {
        if (!advance(sampler, window, divide_up(2 * window, OBSERVATIONS))) {
            return false;
        }
        refit(sampler);
    }
    return advance(sampler, LAST_WINDOW, LAST_WINDOW / OBSERVATIONS);
}

static void keep_draw(const CohortSampler *sampler, CohortDraws *draws, size_t index) {
    const CohortHierarchy *hierarchy = sampler->hierarchy;
    size_t count = hierarchy->traits.count;
    for (size_t chain = 0; chain < CHAIN_COUNT; chain++) {
        for (size_t i = 0; i < population_size(hierarchy); i++) {
            double value = sampler->population.at[i][chain];
            bool root = i >= count && i < 2 * count;
            draws->population[(i * CHAIN_COUNT + chain) * draws->length + index] =
                root ? value * value : value;
        }
        for (size_t i = 0; i < hierarchy->subject_count * count; i++) {
            draws->subjects[(i * CHAIN_COUNT + chain) * draws->length + index] =
                (float)sampler->points[i][chain];
        }
    }
}

/* All that went before is warm-up for this round, in which the proposals stay as they are. */
static bool sample_round(CohortSampler *sampler, size_t stride, CohortDraws *draws) {
    size_t spacing = stride * draws->length / OBSERVATIONS;
    refit(sampler);
    sampler->sweep.gain = 0.1;
    bool going = advance(sampler, TUNING_SWEEPS, spacing);
    sampler->sweep.gain = 0;
    for (size_t i = 0; going && i < draws->length; i++) {
        going = advance(sampler, stride, spacing);
        keep_draw(sampler, draws, i);
    }
    return going;
}

static Mixing check_mixing(const CohortSampler *sampler, const CohortDraws *draws) {
    const CohortHierarchy *hierarchy = sampler->hierarchy;
    size_t total = CHAIN_COUNT * draws->length;
    Mixing mixing = {.sweeps = sampler->sweep.number, .ess = INFINITY};
    for (size_t i = 0; i < population_size(hierarchy); i++) {
        Convergence found =
            convergence_of(draws->population + i * total, CHAIN_COUNT, draws->length);
        double ess = isnan(found.rhat) ? 0 : fmin(found.ess_bulk, found.ess_tail);
        mixing.rhat = fmax(mixing.rhat, found.rhat);
        mixing.part = ess < mixing.ess ? i : mixing.part;
        mixing.ess = fmin(mixing.ess, ess);
    }
    OWNED double *values = NEW(double, total);
    for (size_t i = 0; i < hierarchy->subject_count * hierarchy->traits.count; i++) {
        size_t subject = i / hierarchy->traits.count;
        for (size_t j = 0; j < total; j++) {
            values[j] = draws->subjects[i * total + j];
        }
        double rhat = convergence_split_rhat(values, CHAIN_COUNT, draws->length);
        if (isnan(rhat) || !isfinite(doubles_sum(sampler->members[subject].log_likelihood))) {
            rhat = INFINITY;
        }
        mixing.subject = rhat > mixing.subject_rhat ? subject : mixing.subject;
        mixing.subject_rhat = fmax(mixing.subject_rhat, rhat);
    }
    return mixing;
}

SamplerOutcome sample_cohort(const CohortHierarchy *hierarchy, const Sampling *sampling,
                             CohortDraws *draws, Mixing *mixing) {
    size_t total = CHAIN_COUNT * sampling->length;
    *draws = (CohortDraws){
        .length = sampling->length,
        .population = NEW(double, (population_size(hierarchy) * total)),
        .subjects = NEW(float, (hierarchy->subject_count * hierarchy->traits.count * total)),
    };
    OWNED_BY(sampler_free) CohortSampler sampler;
    sampler_init(&sampler, hierarchy, sampling);
    size_t stride = size_max(divide_up(FIRST_SWEEPS, draws->length), 4);
    size_t longest = size_max(MOST_SWEEPS / draws->length, 4 * stride);
    sampler.planned = 2 * (size_t)LAST_WINDOW + TUNING_SWEEPS + stride * draws->length;
    bool going = warm_up(&sampler);
    while (going && sample_round(&sampler, stride, draws)) {
        *mixing = check_mixing(&sampler, draws);
        mixing->population_is_sound = mixing->ess >= least_ess && mixing->rhat <= most_rhat;
        if (mixing->population_is_sound && mixing->subject_rhat <= most_subject_rhat) {
            return SAMPLER_CONVERGED;
        }
        if (stride == longest) {
            return SAMPLER_UNCONVERGED;
        }
        /* R-hat seldom passes everywhere until the ESS is well above its least. */
        double shortfall = clamp(3 * least_ess / mixing->ess, (Interval){2, 8});
        stride = size_min((size_t)((double)stride * shortfall), longest);
        sampler.planned = sampler.sweep.number + TUNING_SWEEPS + stride * draws->length;
    }
    return SAMPLER_STOPPED;
}

void cohort_draws_free(CohortDraws *draws) {
    free(draws->population);
    free(draws->subjects);
}

#include "qlearn/cohort/cohort.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cli/report.h"
#include "model/likelihood.h"
#include "qlearn/cohort/effects.h"
#include "stats/ranks.h"

enum { TEAM_KERNEL = KERNEL_VALUE | KERNEL_ROUGH | KERNEL_PACKED };

typedef struct {
    const Stage *stage;
    const QlearnSettings *settings;
    const Subjects *subjects;
    Error *err;
    CohortHierarchy hierarchy;
    size_t *members; /* which subject each of the hierarchy's is */
    Sequence *sequences;
    Pack *packs; /* one for each team */
    double *starts;
    CohortDraws draws;
} CohortFit;

static void cohort_fit_free(CohortFit *cohort) {
    for (size_t s = 0; s < cohort->hierarchy.subject_count; s++) {
        sequence_free(&cohort->sequences[s]);
    }
    for (size_t team = 0; team < team_count(&cohort->hierarchy); team++) {
        pack_free(&cohort->packs[team]);
    }
    free(cohort->packs);
    effects_free(&cohort->hierarchy);
    free(cohort->members);
    free(cohort->sequences);
    free(cohort->starts);
    cohort_draws_free(&cohort->draws);
}

/* Each place takes the next subject's chains. Those past `count` repeat the last. */
VECTOR_INLINE void fill_lanes(const Model *model, const Doubles *values, size_t count,
                              Lanes *parameters) {
    for (size_t p = 0, k = 0; p < model->parameter_count; k += model->parameters[p++].fitted) {
        for (size_t place = 0; place < TEAM_SIZE; place++) {
            Doubles chains = doubles_of(model->parameters[p].fixed);
            if (model->parameters[p].fitted) {
                chains = values[size_min(place, count - 1) * MAX_TRAITS + k];
            }
            doubles_store(parameters[p].at + place * CHAIN_COUNT, chains, CHAIN_COUNT);
        }
    }
}

VECTORISED static void log_likelihoods(void *context, size_t team, const Doubles *values,
                                       Doubles *results) {
    const CohortFit *cohort = context;
    Lanes parameters[MAX_PARAMETERS];
    Lanes result;
    fill_lanes(cohort->subjects->model, values, team_size(&cohort->hierarchy, team), parameters);
    pack_evaluate(&cohort->packs[team], TEAM_KERNEL, parameters, &result);
    memcpy(results, &result, sizeof result);
}

static void gradient_of(void *context, size_t subject, const Doubles *values, Doubles *gradient) {
    const CohortFit *cohort = context;
    const Traits *traits = &cohort->hierarchy.traits;
    Lanes parameters[MAX_PARAMETERS];
    Lanes results[1 + MAX_PARAMETERS];
    fill_lanes(cohort->subjects->model, values, 1, parameters);
    sequence_evaluate(&cohort->sequences[subject], KERNEL_GRADIENT, parameters, CHAIN_COUNT,
                      results);
    for (size_t k = 0; k < traits->count; k++) {
        gradient[k] = doubles_load(results[1 + traits->parameters[k]].at, CHAIN_COUNT);
    }
}

static bool progress(void *context, size_t done, size_t planned) {
    const CohortFit *cohort = context;
    return stage_progress(cohort->stage, done, planned, cohort->err);
}

/* Subjects join in order of length, since a team takes as long as its longest. */
static void enrol(CohortFit *cohort, const Parameters *fits) {
    enum { TRIALS_FOR_A_THREAD = 50000 }; /* with fewer, starting it costs more than it saves */
    const Subjects *subjects = cohort->subjects;
    CohortHierarchy *hierarchy = &cohort->hierarchy;
    const Traits *traits = &hierarchy->traits;
    OWNED double *lengths = NEW(double, subjects->count);
    for (size_t s = 0; s < subjects->count; s++) {
        const Trials *trials = &subjects->items[s];
        lengths[s] = -(double)trials_scored_count(trials, (Window){0, trials->count});
        hierarchy->subject_count += lengths[s] < 0;
    }
    cohort->members = ranks_order(lengths, subjects->count);
    cohort->sequences = NEW(Sequence, subjects->count);
    cohort->starts = NEW(double, (subjects->count * traits->count));
    size_t trial_count = 0;
    for (size_t m = 0; m < hierarchy->subject_count; m++) {
        const Trials *trials = &subjects->items[cohort->members[m]];
        cohort->sequences[m] =
            sequence_of(subjects->model, trials, (Window){0, trials->count}, NULL);
        trial_count += cohort->sequences[m].count;
        for (size_t k = 0; k < traits->count; k++) {
            cohort->starts[m * traits->count + k] =
                fits[cohort->members[m]].of[traits->parameters[k]];
        }
    }
    hierarchy->worker_count = size_min(parallel_threads(), 1 + trial_count / TRIALS_FOR_A_THREAD);
}

static void form_teams(CohortFit *cohort) {
    cohort->packs = NEW(Pack, team_count(&cohort->hierarchy));
    for (size_t team = 0; team < team_count(&cohort->hierarchy); team++) {
        const Sequence *lanes[LANES];
        size_t count = team_size(&cohort->hierarchy, team) * CHAIN_COUNT;
        for (size_t lane = 0; lane < count; lane++) {
            lanes[lane] = &cohort->sequences[team * TEAM_SIZE + lane / CHAIN_COUNT];
        }
        cohort->packs[team] = pack_of(lanes, count);
    }
}

static bool check_hierarchy(const CohortHierarchy *hierarchy, const Model *model, Error *err) {
    const Traits *traits = &hierarchy->traits;
    if (traits->count == 0) {
        return FAIL_USAGE(err, "--prior cohort needs a parameter that is not fixed");
    }
    for (size_t k = 0; k < traits->count; k++) {
        if (!traits->lines[k].proper) {
            return FAIL_USAGE(err,
                              "--prior cohort: the prior of %s has no finite mass in its range; "
                              "give it a normal or gamma prior there",
                              model->parameters[traits->parameters[k]].name);
        }
    }
    return hierarchy->subject_count >= 2 ||
           FAIL(err, "--prior cohort needs two or more subjects, but has %zu; give --by",
                hierarchy->subject_count);
}

static bool refuse_unconverged(const CohortFit *cohort, const CohortPosterior *posterior,
                               const Mixing *mixing, const Table *trials, Error *err) {
    const char *fault =
        mixing->population_is_sound
            ? intern_format("%s has R-hat %.3f",
                            groups_describe(&cohort->subjects->episodes.groups, trials,
                                            cohort->members[mixing->subject]),
                            mixing->subject_rhat)
            : intern_format("%s has an effective sample of %.0f, and R-hat reaches %.3f",
                            cohort_part_name(posterior, mixing->part), mixing->ess, mixing->rhat);
    return FAIL(err,
                "the cohort's posterior has not converged in %zu sweeps: %s; fix or drop "
                "parameters that can stand in for each other, or narrow their priors",
                mixing->sweeps, fault);
}

static bool put_results(const CohortFit *cohort, const CohortPosterior *posterior, Stage *stage,
                        Credible *estimates, Error *err) {
    size_t width = posterior->model->quantity_count;
    OWNED Credible *found = NEW(Credible, (cohort->hierarchy.subject_count * width));
    OWNED_BY(table_free) Table summary = {0};
    OWNED_BY(table_free) Table draws = {0};
    cohort_summarise(posterior, &summary, &draws, found);
    double q0 = settings_first_value(cohort->settings);
    if (!isnan(q0)) {
        draws_add_constant(&draws, "q0", q0);
    }
    for (size_t i = 0; i < cohort->subjects->count * width; i++) {
        estimates[i] = (Credible){NAN, {NAN, NAN}};
    }
    for (size_t s = 0; s < cohort->hierarchy.subject_count; s++) {
        memcpy(estimates + cohort->members[s] * width, found + s * width, width * sizeof *found);
    }
    return stage_put_rows(stage, stage_prefixed(stage, "cohort"), &summary, err) &&
           stage_put_rows(stage, stage_prefixed(stage, "draws"), &draws, err);
}

bool cohort_fit(Stage *stage, const Study *study, const Table *trials, const Parameters *fits,
                Credible *estimates, Error *err) {
    const QlearnSettings *settings = study->settings;
    const Subjects *subjects = &study->subjects;
    const Model *model = study->model;
    /* Its subjects differ mostly in the mean of their two rates. */
    const bool pair_rates = strcmp(settings->model->recipe.model, "two-rate") == 0;
    OWNED_BY(cohort_fit_free)
    CohortFit cohort = {stage, settings, subjects, err,
                        .hierarchy = {.traits = traits_of(model, pair_rates),
                                      .log_likelihoods = log_likelihoods,
                                      .gradient = gradient_of,
                                      .context = &cohort}};
    enrol(&cohort, fits);
    form_teams(&cohort);
    if (!check_hierarchy(&cohort.hierarchy, model, err) ||
        !model_compile(study->model, TEAM_KERNEL, err) ||
        !effects_add(&cohort.hierarchy, &settings->effects, subjects, cohort.members, trials,
                     err)) {
        return false;
    }
    const Sampling sampling = {(uint64_t)settings->seed,
                               2 * divide_up((size_t)settings->draws, 2 * (size_t)CHAIN_COUNT),
                               cohort.starts, progress, &cohort};
    const CohortPosterior posterior = {model, &cohort.hierarchy, &cohort.draws};
    Mixing mixing;
    SamplerOutcome outcome = sample_cohort(&cohort.hierarchy, &sampling, &cohort.draws, &mixing);
    report_progress_end();
    if (outcome == SAMPLER_UNCONVERGED) {
        return refuse_unconverged(&cohort, &posterior, &mixing, trials, err);
    }
    return outcome == SAMPLER_CONVERGED && put_results(&cohort, &posterior, stage, estimates, err);
}

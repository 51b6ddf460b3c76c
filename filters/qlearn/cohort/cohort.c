#include "qlearn/cohort/cohort.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cli/report.h"
#include "model/likelihood.h"
#include "qlearn/cohort/effects.h"

typedef struct {
    const Stage *stage;
    const QlearnSettings *settings;
    const Subjects *subjects;
    Error *err;
    Hierarchy hierarchy;
    size_t *members; /* which subject each of the hierarchy's is */
    Sequence *sequences;
    double *starts;
    CohortDraws draws;
} Cohort;

static void cohort_free(Cohort *cohort) {
    for (size_t s = 0; s < cohort->hierarchy.subject_count; s++) {
        sequence_free(&cohort->sequences[s]);
    }
    effects_free(&cohort->hierarchy);
    free(cohort->members);
    free(cohort->sequences);
    free(cohort->starts);
    cohort_draws_free(&cohort->draws);
}

VECTORISED static void log_likelihood(void *context, size_t subject, const Doubles *values,
                                      Doubles *result, Doubles *gradient) {
    const Cohort *cohort = context;
    const Model *model = cohort->subjects->model;
    const Traits *traits = &cohort->hierarchy.traits;
    Lanes parameters[MAX_PARAMETERS];
    Lanes results[1 + MAX_PARAMETERS];
    for (size_t p = 0, k = 0; p < model->parameter_count; p++) {
        Doubles chains = doubles_of(model->parameters[p].fixed);
        if (model->parameters[p].fitted) {
            chains = values[k++];
        }
        for (size_t lane = 0; lane < LANES; lane += CHAIN_COUNT) {
            doubles_store(parameters[p].at + lane, chains, CHAIN_COUNT);
        }
    }
    sequence_evaluate(&cohort->sequences[subject], gradient ? KERNEL_GRADIENT : KERNEL_VALUE,
                      parameters, CHAIN_COUNT, results);
    *result = doubles_load(results[0].at, CHAIN_COUNT);
    for (size_t k = 0; gradient && k < traits->count; k++) {
        gradient[k] = doubles_load(results[1 + traits->parameters[k]].at, CHAIN_COUNT);
    }
}

static bool progress(void *context, size_t done, size_t planned) {
    const Cohort *cohort = context;
    return stage_progress(cohort->stage, done, planned, cohort->err);
}

static void enrol(Cohort *cohort, const Parameters *fits) {
    enum { TRIALS_FOR_A_THREAD = 50000 }; /* with fewer, starting it costs more than it saves */
    const Subjects *subjects = cohort->subjects;
    Hierarchy *hierarchy = &cohort->hierarchy;
    const Traits *traits = &hierarchy->traits;
    cohort->members = NEW(size_t, subjects->count);
    cohort->sequences = NEW(Sequence, subjects->count);
    cohort->starts = NEW(double, (subjects->count * traits->count));
    size_t trial_count = 0;
    for (size_t s = 0; s < subjects->count; s++) {
        const Window all = {0, subjects->items[s].count};
        if (trials_scored_count(&subjects->items[s], all) == 0) {
            continue;
        }
        size_t member = hierarchy->subject_count++;
        cohort->members[member] = s;
        cohort->sequences[member] = sequence_of(subjects->model, &subjects->items[s], all, NULL);
        trial_count += cohort->sequences[member].count;
        for (size_t k = 0; k < traits->count; k++) {
            cohort->starts[member * traits->count + k] = fits[s].of[traits->parameters[k]];
        }
    }
    hierarchy->worker_count = size_min(parallel_threads(), 1 + trial_count / TRIALS_FOR_A_THREAD);
}

static bool check_hierarchy(const Hierarchy *hierarchy, const Model *model, Error *err) {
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

static bool refuse_unconverged(const Cohort *cohort, const CohortPosterior *posterior,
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

static bool put_results(const Cohort *cohort, const CohortPosterior *posterior, Stage *stage,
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
    OWNED_BY(cohort_free)
    Cohort cohort = {stage, settings, subjects, err,
                     .hierarchy = {.traits = traits_of(model, pair_rates),
                                   .log_likelihood = log_likelihood,
                                   .context = &cohort}};
    enrol(&cohort, fits);
    if (!check_hierarchy(&cohort.hierarchy, model, err) ||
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

#include "simulate/bandit_study.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/blackrock/nsx_writer.h"
#include "simulate/recorder.h"
#include "stats/random.h"

static const double first_trial_seconds = 2;

typedef struct {
    const BanditStudy *study;
    Stage *stage;
    Recorder recorder;
    gsl_rng *rng;
    BanditTrial *played; /* in the current session */
    Table trials;        /* likewise */
    Table truth;
} Simulation;

static int64_t session_count(const BanditStudy *study) {
    return (int64_t)ceil((double)study->trials / (double)study->session_trials);
}

static const char *session_stem(const BanditStudy *study, int64_t session) {
    int digits = (int)log10((double)session_count(study)) + 1;
    return intern_format("%s%0*jd", study->file_stem, digits, (intmax_t)session);
}

/* All are looked for before any is written, since a real study may go by the same names. */
static bool check_files_absent(const BanditStudy *study, Error *err) {
    const char *extensions[] = {nsx_extension(study->recording.rate), "csv"};
    int64_t last = study->only_session ? study->only_session : session_count(study);
    for (int64_t session = study->only_session ? last : 1; session <= last; session++) {
        for (size_t i = 0; i < COUNT_OF(extensions); i++) {
            const char *path = intern_format("%s.%s", session_stem(study, session), extensions[i]);
            if (path_exists(path)) {
                return FAIL_USAGE(err, "%s exists; give --files another stem, or add --overwrite",
                                  path);
            }
        }
    }
    return true;
}

bool bandit_study_prepare(BanditStudy *study, Stage *stage, Error *err) {
    study->lfp = study->lfp || study->realtime || study->file_stem;
    if (study->only_session > session_count(study)) {
        return FAIL_USAGE(err, "--session: there are only %jd sessions; give more --trials",
                          (intmax_t)session_count(study));
    }
    if (study->file_stem && (study->realtime || study->runs > 1 || stage->output)) {
        return FAIL_USAGE(err, "--files writes one run, and goes with neither -o nor --realtime");
    }
    if (study->file_stem && fmod(NSX_TICKS_PER_SECOND, study->recording.rate) != 0) {
        return FAIL_USAGE(err, "--rate: an NSx file needs a rate that divides 30000 Hz");
    }
    if (study->file_stem && !study->overwrite && !check_files_absent(study, err)) {
        return false;
    }
    if (study->realtime && isnan(study->recording.block_ms)) {
        study->recording.block_ms = 10;
    }
    stage->output = study->file_stem ? "/dev/null" : stage->output;
    stage->opening.live = study->realtime;
    stage->opening.main = study->lfp ? "signal" : "trials";
    return learner_plan_prepare(&study->learner, err);
}

static void start_tables(Simulation *simulation) {
    const char *parameters = "true_alpha_pos,true_alpha_neg,true_bias,true_beta";
    table_add_columns(&simulation->truth, "run", NULL);
    table_add_columns(&simulation->truth, parameters, NULL);
    Table *trials = &simulation->trials;
    table_add_columns(trials, "run,session,trial,plus_side,choice,correct,reward", NULL);
    table_add_columns(trials, "iti_time,stimulus_time,outcome_time", "s");
    table_add_columns(trials, "true_q_S+,true_q_S-,true_rpe", NULL);
    table_add_columns(trials, parameters, NULL);
    if (simulation->recorder.several_clocks) {
        table_add_columns(trials, CLOCK_COLUMN, NULL);
    }
}

/* A task program logs whole milliseconds. */
static double logged(double seconds) {
    return round(seconds * 1000) / 1000;
}

static void add_trial_rows(Simulation *simulation, int64_t run, int64_t session, size_t count) {
    const Cell arms[] = {[ARM_PLUS] = cell_label("S+"), [ARM_MINUS] = cell_label("S-")};
    const Cell sides[] = {cell_label("right"), cell_label("left")};
    size_t before = (size_t)((session - 1) * simulation->study->session_trials);
    for (size_t i = 0; i < count; i++) {
        const BanditTrial *trial = &simulation->played[i];
        const BanditLearner *learner = &trial->learner;
        bool missed = isnan(trial->choice);
        const Cell row[] = {
            (double)run,
            (double)session,
            (double)(before + i + 1),
            sides[trial->plus_on_left],
            missed ? CELL_MISSING : arms[(int)trial->choice],
            missed ? CELL_MISSING : (double)(trial->choice == ARM_PLUS),
            trial->reward,
            logged(trial->iti_time),
            logged(trial->stimulus_time),
            logged(trial->outcome_time),
            trial->q[ARM_PLUS],
            trial->q[ARM_MINUS],
            trial->rpe,
            learner->alpha_pos,
            learner->alpha_neg,
            learner->alpha_pos - learner->alpha_neg,
            learner->beta,
            (double)(simulation->recorder.clock + 1),
        };
        table_add_row(&simulation->trials, row);
    }
}

static bool put_session(Simulation *simulation, int64_t run, int64_t session, size_t count,
                        Error *err) {
    const BanditStudy *study = simulation->study;
    Table *trials = &simulation->trials;
    table_drop_rows(trials, trials->row_count);
    add_trial_rows(simulation, run, session, count);
    if (!study->lfp) {
        return stage_put_rows(simulation->stage, "trials", trials, err);
    }
    /* A session's own generator makes it the same whether or not the others are recorded. */
    gsl_rng *rng = random_new((uint64_t)study->seed, (uint64_t)session << 32 | (uint64_t)run);
    Session *recording = session_new(&study->recording, simulation->played, count,
                                     (size_t)((session - 1) * study->session_trials), rng);
    gsl_rng_free(rng);
    bool ok;
    if (study->file_stem) {
        ok = recorder_save(&simulation->recorder, session_stem(study, session), recording, trials,
                           err);
    } else {
        ok = recorder_stream(&simulation->recorder, recording, trials, err);
    }
    session_free(recording);
    return ok;
}

static bool stopped(const BanditStudy *study) {
    return study->realtime && interrupt_requested();
}

static bool simulate_run(Simulation *simulation, int64_t run, Error *err) {
    const BanditStudy *study = simulation->study;
    size_t total = (size_t)study->trials;
    random_restart(simulation->rng, (uint64_t)study->seed, (uint64_t)run);
    const Model *model = study->learner.player.model;
    const Parameters drawn = parameters_from_priors(model, simulation->rng);
    OWNED_BY(bird_free) Bird bird;
    bird_init(&bird, model);
    size_t trial = 0;
    for (int64_t session = 1; trial < total && !stopped(study); session++) {
        size_t count = size_min((size_t)study->session_trials, total - trial);
        for (size_t i = 0; i < count; i++) {
            learner_plan_at(&study->learner, &drawn, trial++, total, &bird.agent.parameters);
            double time = i > 0 ? simulation->played[i - 1].end_time : first_trial_seconds;
            simulation->played[i] = bandit_play(&study->task, &bird, time, simulation->rng);
        }
        bool wanted = study->only_session == 0 || study->only_session == session;
        if (wanted && !put_session(simulation, run, session, count, err)) {
            return false;
        }
    }
    learner_plan_at(&study->learner, &drawn, total / 2, total, &bird.agent.parameters);
    BanditLearner middle = bird_describe(&bird, &bird.agent.parameters);
    table_add_row(&simulation->truth, (Cell[]){(double)run, middle.alpha_pos, middle.alpha_neg,
                                               middle.alpha_pos - middle.alpha_neg, middle.beta});
    return stage_progress(simulation->stage, (size_t)run, (size_t)study->runs, err);
}

bool bandit_study_run(const BanditStudy *study, Stage *stage, Error *err) {
    bool one_session = study->runs == 1 && (study->only_session || session_count(study) == 1);
    Simulation simulation = {
        .study = study,
        .stage = stage,
        .recorder = {.stage = stage,
                     .signal = session_signal(&study->recording),
                     .speed = study->realtime ? study->speed : 0,
                     .several_clocks = study->lfp && !study->file_stem && !one_session},
        .rng = random_new(0, 0),
        .played = NEW(BanditTrial, size_min((size_t)study->session_trials, (size_t)study->trials)),
    };
    start_tables(&simulation);
    bool ok = true;
    for (int64_t run = 1; ok && run <= study->runs && !stopped(study); run++) {
        ok = simulate_run(&simulation, run, err);
    }
    ok = ok && stage_put_rows(stage, "truth", &simulation.truth, err);
    recorder_free(&simulation.recorder);
    gsl_rng_free(simulation.rng);
    free(simulation.played);
    table_free(&simulation.trials);
    table_free(&simulation.truth);
    return ok;
}

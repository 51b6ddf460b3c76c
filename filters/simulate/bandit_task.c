/* simulate bandit: birds in the pigeon task, and what an electrode array would record of them. */
#include "base/limits.h"
#include "simulate/bandit_study.h"
#include "simulate/tasks.h"

static BanditStudy study;

static const Option options[] = {
    {"seed", "N", "the seed of all randomness", .integer = &study.seed, .initial = "1"},
    {"runs", "N", "how many birds", .integer = &study.runs, .initial = "1", .min = 1, .max = 1e9},
    {"trials", "N", "trials of each bird", .integer = &study.trials, .initial = "1000", .min = 1,
     .max = 1e9},
    {"session-trials", "N", "trials in a session", .integer = &study.session_trials,
     .initial = "50", .min = 1, .max = 1e6},
    {"session", "N", "give this session alone", .integer = &study.only_session, .min = 1,
     .max = INFINITY},
    {"pay-plus", "P", "the chance that S+ is rewarded", .number = &study.task.pay[ARM_PLUS],
     .initial = "0.8", .max = 1},
    {"pay-minus", "P", "the chance that S- is rewarded", .number = &study.task.pay[ARM_MINUS],
     .initial = "0.2", .max = 1},
    {"missed", "P", "the chance of no peck", .number = &study.task.missed, .initial = "0",
     .max = 1},
    {"alpha-pos", "A[,B]", "the rate of learning from good news, drifting to B",
     .numbers = &study.learner.alpha_pos, .initial = "0.1", .max = 1},
    {"alpha-neg", "A[,B]", "the rate of learning from bad news, drifting to B",
     .numbers = &study.learner.alpha_neg, .initial = "0.1", .max = 1},
    {"beta", "A[,B]", "the inverse temperature, drifting to B", .numbers = &study.learner.beta,
     .initial = "5", .max = INFINITY},
    {"q0", "Q", "the first value of each arm", .number = &study.learner.q0, .initial = "0"},
    {"draw", "none|one-rate|two-rate",
     "instead, draw each bird's parameters from this model's priors",
     .choice = &study.learner.draw},
    {"fits", "FILE", "instead, follow this table of fits from qlearn",
     .text = &study.learner.fits_path},
    {"lfp", NULL, "add a field potential and event codes", .flag = &study.lfp},
    {"rate", "HZ", "the sampling rate", .number = &study.recording.rate, .initial = "2000",
     .min = 250, .max = 1e5},
    {"channels", "N", "how many channels", .integer = &study.recording.channel_count,
     .initial = "16", .min = 1, .max = MAX_CHANNELS},
    {"mains", "HZ", "the frequency of the mains", .number = &study.recording.mains_hz,
     .initial = "50", .max = 120},
    {"coupling", "C", "how strongly gamma follows the value of S+",
     .number = &study.recording.coupling, .initial = "1", .min = -100, .max = 100},
    {"choice-effect", "K", "how much more gamma follows a choice of S+",
     .number = &study.recording.choice_effect, .initial = "0", .min = -100, .max = 100},
    {"growth", "G", "how much gamma grows in a thousand trials, whatever is learnt",
     .number = &study.recording.growth, .initial = "0", .min = -100, .max = 100},
    {"broadband", "SHARE", "the share of gamma's burst that all frequencies get",
     .number = &study.recording.broadband, .initial = "0", .max = 100},
    {"artefacts", "P", "the chance of an artefact after an outcome",
     .number = &study.recording.artefacts, .initial = "0.01", .max = 1},
    {"block", "MS", "the length of a block of samples", .number = &study.recording.block_ms,
     .positive = true, .max = 1000},
    {"files", "STEM", "write each session as an NSx and a CSV file, and no stream",
     .text = &study.file_stem},
    {"overwrite", NULL, "let --files replace files that exist", .flag = &study.overwrite},
    {"realtime", NULL, "act as a live rig", .flag = &study.realtime},
    {"speed", "X", "with --realtime, run this many times faster", .number = &study.speed,
     .initial = "1", .positive = true},
    {0},
};

static bool setup(Stage *stage, Error *err) {
    return bandit_study_prepare(&study, stage, err);
}

static bool run(Stage *stage, Error *err) {
    return bandit_study_run(&study, stage, err);
}

const Source simulate_bandit = {
    .usage = {.name = "simulate bandit",
              .summary = "simulate birds that learn which of two stimuli pays",
              .options = options},
    .setup = setup,
    .run = run,
};

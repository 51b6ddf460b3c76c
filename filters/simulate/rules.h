/* What follows from a response in the user's task: the outcomes, and the columns of --set. */
#pragma once

#include "cli/option.h"
#include "columns/formulas.h"
#include "model/model.h"

#include <gsl/gsl_rng.h>

typedef struct {
    Names outcomes;
    Names odds;
    Numbers payoffs; /* of a loss and of a win */
    Names sets;
} RuleSettings;

/* A number, or a column of them. */
typedef struct {
    size_t column; /* NO_INDEX for the number */
    double number;
} Amount;

/* Starts as {0}, and is released with rules_free, after a failure too. */
typedef struct {
    const RuleSettings *settings;
    const Model *model;
    Formulas formulas;
    Amount amounts[MAX_ARMS]; /* for each arm, its outcome or its odds */
    Table row;                /* the task's columns, for the one trial that is being played */
} Rules;

/* Gives the task the columns that --set, --odds and --outcomes will fill, where it lacks them. */
CHECKED bool rules_prepare_task(Rules *rules, const RuleSettings *settings,
                                const TaskDesign *design, Table *task, Error *err);
/* Widens `rewards` to all that the rules can pay. */
CHECKED bool rules_bind(Rules *rules, const Model *model, const Table *task, Interval *rewards,
                        Error *err);
void rules_free(Rules *rules);

void rules_open_trial(Rules *rules, const Table *task, size_t row);
/* Recomputes the columns of --set in the row, and the fields that read them. */
CHECKED bool rules_apply_formulas(Rules *rules, double *fields, Error *err);
/* Replaces each outcome that is not missing, if there are odds or outcomes, and writes them all. */
CHECKED bool rules_pay(Rules *rules, double *fields, gsl_rng *rng, Error *err);

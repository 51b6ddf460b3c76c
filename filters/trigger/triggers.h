/* Tests rows, sends or withholds a message for each that passes, and records which. */
#pragma once

#include "formats/text_writer.h"
#include "table/expression.h"
#include "table/view.h"
#include "trigger/latest_row.h"
#include "trigger/target.h"

typedef struct {
    const char *when;
    const char *to;
    ViewRules message;
    const char *latest;
    double refractory; /* seconds */
    double max_age;    /* seconds */
    int64_t baud;
} TriggerRules;

/* Starts as {0}. */
typedef struct {
    const TriggerRules *rules;
    Stage *stage;
    MessageTarget target;
    LatestRow latest;

    const Table *input;    /* NULL until it is declared */
    Expression *condition; /* NULL until the latest row's table is declared too */
    Table joined;          /* the batch under test, with the latest row's columns */
    View message;
    RowWriter json;
    Table record; /* the joined columns, and then the delay and the status */

    Mark fired; /* when the refractory period began; clock 0 before the first */
    bool warned_of_age;
    bool failing; /* the last message could not be sent */
} Triggers;

CHECKED bool triggers_init(Triggers *triggers, const TriggerRules *rules, Stage *stage, Error *err);
/* `input` has its columns, and stays valid. */
CHECKED bool triggers_start(Triggers *triggers, const Table *input, Error *err);
CHECKED bool triggers_take_side(Triggers *triggers, const Frame *frame, Error *err);
CHECKED bool triggers_test(Triggers *triggers, const Table *rows, Error *err);
CHECKED bool triggers_finish(const Triggers *triggers, Error *err);
void triggers_free(Triggers *triggers);

#include "engram/flies.h"

#include "base/memory.h"
#include "learn/engram/pairing.h"
#include "stats/random.h"
#include "table/results.h"

#include <strings.h>

bool flies_check(const Flies *flies, Error *err) {
    if (flies->odours.count > MAX_ODOURS) {
        return FAIL_USAGE(err, "--odours names %zu; give at most %d", flies->odours.count,
                          MAX_ODOURS);
    }
    for (size_t i = 0, first = 0; i < flies->odours.count; i++) {
        if (names_find(&flies->odours, flies->odours.items[i], &first) && first < i) {
            return FAIL_USAGE(err, "--odours names '%s' twice", flies->odours.items[i]);
        }
    }
    return true;
}

static bool parse_switch(const char *text, bool *on) {
    *on = strcasecmp(text, "on") == 0 || strcmp(text, "1") == 0;
    return *on || strcasecmp(text, "off") == 0 || strcmp(text, "0") == 0;
}

static bool bind_smp108(Flies *flies, const Table *table, Error *err) {
    if (!flies->smp108) {
        flies->smp108 = table_has(table, "smp108", NULL) ? "smp108" : "on";
    }
    bool on;
    flies->smp108_varies = !parse_switch(flies->smp108, &on);
    return !flies->smp108_varies || table_find(table, flies->smp108, &flies->smp108_column, err);
}

/* In the order in which read_out fills them. */
static bool add_columns(Flies *flies, const Stage *stage, Table *table, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < flies->odours.count; i++) {
        names_add(&names, intern_format("value_%s", flies->odours.items[i]));
        names_add(&names, intern_format("preference_%s", flies->odours.items[i]));
    }
    names_split(&names, "preference,engram_count", ',');
    flies->first_added_column = table->column_count;
    for (size_t i = 0, column; i < names.count; i++) {
        if (!stage_add_column(stage, table, names.items[i], "", &column, err)) {
            return false;
        }
    }
    return true;
}

static void put_engram(ResultRow *row, const Engram *engram, size_t trial) {
    result_put(row, "trial", (double)trial);
    result_put(row, "engram", (double)engram->number);
    result_put(row, "template", cell_label(engram->context));
    result_put(row, "channel", cell_label(engram->channel == REWARD ? "reward" : "punishment"));
    result_put(row, "valence", engram->valence);
    result_put(row, "fast", engram->fast);
    result_put(row, "slow", engram->slow);
    result_put(row, "strength", engram_strength(engram));
}

static bool put_engrams(Flies *flies, Stage *stage, Error *err) {
    return stage_move_rows(stage, stage_prefixed(stage, "engrams"), &flies->engrams, err);
}

bool flies_start(Flies *flies, Stage *stage, Table *table, Error *err) {
    if (!table_find(table, flies->events, &flies->events_column, err) ||
        !bind_smp108(flies, table, err) || !add_columns(flies, stage, table, err) ||
        !episodes_init(&flies->episodes, table, &stage->by, &flies->reset, err)) {
        return false;
    }
    ResultRow heading = results_heading(&flies->engrams, &flies->episodes.groups, table);
    put_engram(&heading, &(Engram){.context = ""}, 0);
    return results_check(&heading, err) && put_engrams(flies, stage, err);
}

static Fly *fly_of(Flies *flies, size_t group) {
    if (group == flies->count) {
        RESERVE(flies->flies, flies->capacity, group + 1);
        Fly *fly = flies->flies[flies->count++] = NEW(Fly, 1);
        gsl_rng *rng = random_new((uint64_t)flies->seed, group);
        codes_draw(fly->circuit.codes, FIRST_ODOUR + flies->odours.count,
                   flies->codes == CODES_RANDOM ? rng : NULL);
        gsl_rng_free(rng);
    }
    return flies->flies[group];
}

static bool present(const Flies *flies, Circuit *circuit, const Table *table, size_t row,
                    Error *err) {
    const Cell events = table->columns[flies->events_column].cells[row];
    if (cell_is_missing(events)) {
        return true;
    }
    const char *smp108 = flies->smp108_varies
                             ? cell_name(table->columns[flies->smp108_column].cells[row])
                             : flies->smp108;
    bool competing;
    if (!parse_switch(smp108, &competing)) {
        return FAIL(err, "column '%s' is '%s'; it must be on or off", flies->smp108, smp108);
    }
    Pairing pairing;
    if (!pairing_parse(&pairing, cell_name(events), err)) {
        return false;
    }
    const char *context = NULL;
    for (size_t i = 0, odour; i < pairing.odour_count; context = pairing.contexts[i++]) {
        if (!names_find(&flies->odours, pairing.odours[i], &odour)) {
            return FAIL(err, "the odour '%s' is not one of %s; list them all with --odours",
                        pairing.odours[i], names_join(&flies->odours));
        }
        if (i == 0) {
            circuit_begin(circuit, FIRST_ODOUR + odour);
        } else {
            circuit_step(circuit, FIRST_ODOUR + odour, competing, context);
        }
    }
    circuit_step(circuit, pairing.outcome, competing, context);
    return true;
}

static void read_out(const Flies *flies, const Circuit *circuit, Table *table, size_t row) {
    Column *column = &table->columns[flies->first_added_column];
    double values[MAX_ODOURS] = {0};
    for (size_t i = 0; i < flies->odours.count; i++) {
        values[i] = circuit_value(circuit, FIRST_ODOUR + i);
        column++->cells[row] = values[i];
        column++->cells[row] = preference_index(values[i], 0);
    }
    column++->cells[row] = preference_index(values[0], values[1]);
    column->cells[row] = (double)circuit->count;
}

bool flies_train(Flies *flies, Stage *stage, Table *table, Error *err) {
    for (size_t row = 0; row < table->row_count; row++) {
        EpisodeStep step;
        if (!episodes_step(&flies->episodes, table, row, &step, err)) {
            return false;
        }
        Fly *fly = fly_of(flies, step.group);
        if (step.fresh) {
            circuit_forget(&fly->circuit);
        }
        if (!present(flies, &fly->circuit, table, row, err)) {
            return FAIL_WITHIN(err, "row %zu", table_row_number(table, row));
        }
        fly->trials++;
        read_out(flies, &fly->circuit, table, row);
        for (size_t i = 0; i < fly->circuit.count; i++) {
            ResultRow added = results_add_row(&flies->engrams, &flies->episodes.groups, step.group);
            put_engram(&added, &fly->circuit.engrams[i], fly->trials);
        }
    }
    return put_engrams(flies, stage, err);
}

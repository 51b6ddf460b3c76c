#include "simulate/protocol.h"

#include "base/memory.h"
#include "learn/engram/pairing.h"

#include <ctype.h>

enum { MAX_ROUNDS = 1000000000, BATCH_TRIALS = 1024 };

static const struct {
    const char *name;
    const char *text;
    int64_t cycles;
} named[] = {
    {"extinction", "10x S1 R; 10x S1 nothing", 1},
    {"reversal", "4x S1 R; 4x S1 P", 3},
    {"two-odour-reversal", "4x S1 P, S2 nothing; 4x S1 nothing, S2 P", 3},
    {"second-order", "10x S1 R; 10x S2 S1 nothing", 1},
};

static bool parse_phase(ProtocolPhase *phase, const char *text, Error *err) {
    phase->rounds = 1;
    /* Whatever starts like a number is a count, so that a mistyped one cannot pass as an odour. */
    if (isdigit((unsigned char)text[0]) || text[0] == '-') {
        char *end;
        phase->rounds = strtoll(text, &end, 10);
        end += strspn(end, " ");
        if (tolower((unsigned char)*end) != 'x' || phase->rounds < 1 ||
            phase->rounds > MAX_ROUNDS) {
            return FAIL(err, "'%s' needs a count from 1 to %d and then x, as in '10x S1 R'", text,
                        MAX_ROUNDS);
        }
        text = end + 1;
    }
    OWNED_BY(names_free) Names trials = {0};
    names_split(&trials, text, ',');
    for (size_t i = 0; i < trials.count; i++) {
        Pairing pairing;
        if (!pairing_parse(&pairing, trials.items[i], err)) {
            return false;
        }
        names_add(&phase->trials, pairing.text);
    }
    return true;
}

static bool parse_phases(Protocol *protocol, const char *text, Error *err) {
    OWNED_BY(names_free) Names phases = {0};
    names_split(&phases, text, ';');
    protocol->phases = NEW(ProtocolPhase, phases.count);
    for (size_t i = 0; i < phases.count; i++) {
        if (phases.items[i][0] != '\0' &&
            !parse_phase(&protocol->phases[protocol->phase_count++], phases.items[i], err)) {
            return false;
        }
    }
    return protocol->phase_count > 0 || FAIL(err, "there is no trial");
}

bool protocol_parse(Protocol *protocol, const char *text, Error *err) {
    OWNED_BY(names_free) Names names = {0};
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        names_add(&names, named[i].name);
    }
    size_t index;
    int64_t cycles = 1;
    if (names_find(&names, text, &index)) {
        text = named[index].text;
        cycles = named[index].cycles;
    } else if (!strchr(text, ' ')) {
        return FAIL_USAGE(
            err, "--protocol: '%s' is unknown; name one of %s, or write one out as in '%s'", text,
            names_join(&names), named[0].text);
    }
    protocol->cycles = protocol->cycles > 0 ? protocol->cycles : cycles;
    if (!parse_phases(protocol, text, err)) {
        err->kind = ERROR_USAGE;
        return FAIL_WITHIN(err, "--protocol");
    }
    return true;
}

static bool put_run(const Protocol *protocol, int64_t run, Stage *stage, Table *table, Error *err) {
    const int64_t phase_count = (int64_t)protocol->phase_count;
    double trial = 0;
    for (int64_t number = 1; number <= protocol->cycles * phase_count; number++) {
        const ProtocolPhase *phase = &protocol->phases[(number - 1) % phase_count];
        const Cell smp108 = cell_label(number < protocol->silenced_from ? "on" : "off");
        for (int64_t round = 1; round <= phase->rounds; round++) {
            for (size_t i = 0; i < phase->trials.count; i++) {
                table_add_row(table, (Cell[]){(double)run, ++trial, (double)number, (double)round,
                                              cell_label(phase->trials.items[i]), smp108});
            }
            if (table->row_count >= BATCH_TRIALS && !stage_move_rows(stage, "trials", table, err)) {
                return false;
            }
        }
    }
    return true;
}

bool protocol_run(const Protocol *protocol, Stage *stage, Error *err) {
    OWNED_BY(table_free) Table table = {0};
    table_add_columns(&table, "run,trial,phase,round,events,smp108", NULL);
    for (int64_t run = 1; run <= protocol->runs; run++) {
        if (!put_run(protocol, run, stage, &table, err)) {
            return false;
        }
    }
    return stage_move_rows(stage, "trials", &table, err);
}

void protocol_free(Protocol *protocol) {
    for (size_t i = 0; i < protocol->phase_count; i++) {
        names_free(&protocol->phases[i].trials);
    }
    free(protocol->phases);
    *protocol = (Protocol){0};
}

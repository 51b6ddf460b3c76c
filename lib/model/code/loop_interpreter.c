#include "base/memory.h"
#include "base/scalar.h"
#include "base/simd.h"
#include "model/code/loop.h"

#include <math.h>
#include <string.h>

typedef struct {
    const TrialLoop *loop;
    const KernelCall *call;
    Leaves leaves[LEAF_KINDS];
    Lanes *slots;
    Lanes *states;
    Lanes *sums; /* and each copy's product of divisors */
} Machine;

static void start_run(Machine *machine, const TrialRun *run) {
    const TrialLoop *loop = machine->loop;
    listing_run(&loop->start, machine->leaves, machine->call->lane_count, machine->slots);
    for (size_t s = 0; s < loop->state_count; s++) {
        for (size_t lane = 0; lane < machine->call->lane_count; lane++) {
            double value = listing_result(&loop->start, machine->slots, s)->at[lane];
            if (run->state) {
                value = s < loop->own_state_count ? run->state[s / loop->copies] : 0;
            }
            if (run->fresh >> lane & 1) {
                machine->states[s].at[lane] = value;
            }
        }
    }
}

VECTORISED static void run_trials(Machine *machine, size_t count) {
    const TrialLoop *loop = machine->loop;
    const Listing *body = &loop->body;
    const size_t lane_count = machine->call->lane_count;
    Leaves *inputs = &machine->leaves[OP_INPUT];
    for (size_t t = 0; t < count; t++, inputs->values += loop->input_count * inputs->step) {
        listing_run(body, machine->leaves, lane_count, machine->slots);
        for (size_t s = 0; s < loop->state_count; s++) {
            machine->states[s] = *listing_result(body, machine->slots, s);
        }
        for (size_t i = 0; i < loop->sum_count + loop->copies; i++) {
            const double *term = listing_result(body, machine->slots, loop->state_count + i)->at;
            for (size_t lane = 0; lane < lane_count; lane += DOUBLE_LANES) {
                Doubles *total = (Doubles *)&machine->sums[i].at[lane];
                const Doubles part = *(const Doubles *)&term[lane];
                *total = i < loop->sum_count ? *total + part : *total * part;
            }
        }
    }
}

static void run_chunk(Machine *machine, size_t count, unsigned active) {
    const size_t sum_count = machine->loop->sum_count;
    const size_t copies = machine->loop->copies;
    Lanes *products = &machine->sums[sum_count];
    memset(machine->sums, 0, sum_count * sizeof(Lanes));
    for (size_t i = 0; i < copies * LANES; i++) {
        products[i / LANES].at[i % LANES] = 1;
    }
    run_trials(machine, count);
    for (size_t lane = 0; lane < machine->call->lane_count; lane++) {
        for (size_t i = 0; i < copies; i++) {
            machine->sums[i].at[lane] -= log(products[i].at[lane]);
        }
        for (size_t i = 0; active >> lane & 1 && i < sum_count; i++) {
            machine->call->results[i].at[lane] += machine->sums[i].at[lane];
        }
    }
}

void loop_interpret(const TrialLoop *loop, bool packed, const KernelCall *call) {
    OWNED Lanes *slots = NEW_ALIGNED(Lanes, size_max(loop->start.count, loop->body.count));
    OWNED Lanes *states = NEW_ALIGNED(Lanes, loop->state_count);
    OWNED Lanes *sums = NEW_ALIGNED(Lanes, loop->sum_count + loop->copies);
    Machine machine = {
        loop,
        call,
        {[OP_PARAMETER] = leaves_in_lanes(call->parameters),
         [OP_GIVEN] = leaves_shared(call->givens),
         [OP_STATE] = leaves_in_lanes(states),
         [OP_INPUT] = packed ? leaves_in_lanes(call->inputs) : leaves_shared(call->inputs)},
        slots,
        states,
        sums};
    for (size_t i = 0; i < call->run_count; i++) {
        const TrialRun *run = &call->runs[i];
        start_run(&machine, run);
        for (size_t done = 0; done < run->count; done += loop->trials_per_log) {
            run_chunk(&machine, size_min(loop->trials_per_log, run->count - done), run->active);
        }
    }
}

#include "simulate/walk.h"

#include "base/memory.h"
#include "stats/deviates.h"
#include "table/cells.h"

enum { BATCH_TRIALS = 1024 };
enum { RUN, TRIAL, VOLATILITY, STOCHASTICITY, STATE, REWARD, COLUMN_COUNT };

/* Part of a run. Its columns are reused, so runs of one batch work out the world only once. */
typedef struct {
    double cells[COLUMN_COUNT][BATCH_TRIALS];
    double step_sd[BATCH_TRIALS];
    double noise_sd[BATCH_TRIALS];
    size_t count;
} Batch;

static void describe(Batch *batch, const Walks *walks, int64_t first) {
    batch->count = size_min(BATCH_TRIALS, (size_t)(walks->trials - first + 1));
    for (size_t i = 0; i < batch->count; i++) {
        const int64_t trial = first + (int64_t)i;
        const Variances variances = world_at(&walks->world, trial);
        batch->cells[TRIAL][i] = (double)trial;
        batch->cells[VOLATILITY][i] = variances.volatility;
        batch->cells[STOCHASTICITY][i] = variances.stochasticity;
        batch->step_sd[i] = trial == 1 ? 0 : sqrt(variances.volatility);
        batch->noise_sd[i] = sqrt(variances.stochasticity);
    }
}

/* Returns the last state. */
static double wander(Batch *batch, Deviates *deviates, double state) {
    double *states = batch->cells[STATE];
    double *rewards = batch->cells[REWARD];
    deviates_normal(deviates, (Doubles *)states, (Doubles *)rewards, vectors_for(batch->count));
    for (size_t i = 0; i < batch->count; i++) {
        state += batch->step_sd[i] * states[i];
        states[i] = state;
        rewards[i] = state + batch->noise_sd[i] * rewards[i];
    }
    return state;
}

bool walks_run(const Walks *walks, Stage *stage, Error *err) {
    static const char *const names[] = {"run",           "trial", "volatility",
                                        "stochasticity", "state", "reward"};
    OWNED Batch *batch = NEW(Batch, 1);
    Column columns[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        columns[i] = (Column){intern(names[i]), intern(""), .cells = batch->cells[i]};
    }
    for (int64_t run = 1; run <= walks->runs; run++) {
        Deviates deviates;
        deviates_start(&deviates, (uint64_t)walks->seed, (uint64_t)run);
        double state = 0;
        for (int64_t first = 1; first <= walks->trials; first += BATCH_TRIALS) {
            if (batch->cells[TRIAL][0] != (double)first) {
                describe(batch, walks, first);
            }
            cells_fill(batch->cells[RUN], batch->count, (double)run);
            state = wander(batch, &deviates, state);
            Table rows = {COLUMN_COUNT, columns, .row_count = batch->count};
            if (!stage_put_rows(stage, "trials", &rows, err)) {
                return false;
            }
        }
        if (!stage_progress(stage, (size_t)run, (size_t)walks->runs, err)) {
            return false;
        }
    }
    return true;
}

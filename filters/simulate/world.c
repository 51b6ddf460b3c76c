#include "simulate/world.h"

#include "base/memory.h"
#include "formats/reader.h"

enum { PAPER_TRIALS = 1000, LATEST_EPOCH = 1000000000 };

World world_constant(Variances variances) {
    World world = {WORLD_SCHEDULED, .epoch_count = 1, .epochs = NEW(Epoch, 1)};
    world.epochs[0] = (Epoch){1, variances};
    return world;
}

static const double *find_numbers(const Table *table, const char *name, Error *err) {
    size_t column;
    return table_find(table, name, &column, err) ? table_numbers(table, column, err) : NULL;
}

static bool check_epoch(const Epoch *epochs, size_t row, Error *err) {
    const Variances variances = epochs[row].variances;
    const double trial = epochs[row].first_trial;
    if (!(variances.volatility >= 0 && variances.stochasticity >= 0 &&
          isfinite(variances.volatility + variances.stochasticity))) {
        return FAIL(err, "row %zu needs a volatility and a stochasticity of 0 or more", row + 1);
    }
    bool follows = row == 0 ? trial == 1 : trial > epochs[row - 1].first_trial;
    return (follows && trial == floor(trial) && trial <= LATEST_EPOCH) ||
           FAIL(err, "row %zu: 'trial' must start at 1 and rise by whole numbers, to at most %d",
                row + 1, LATEST_EPOCH);
}

static bool read_epochs(World *world, const Table *table, Error *err) {
    if (table->row_count == 0) {
        return FAIL(err, "a schedule needs at least one row");
    }
    const bool numbered = table_has(table, "trial", NULL);
    const double *volatility = find_numbers(table, "volatility", err);
    const double *stochasticity = volatility ? find_numbers(table, "stochasticity", err) : NULL;
    const double *trials = stochasticity && numbered ? find_numbers(table, "trial", err) : NULL;
    if (!stochasticity || (numbered && !trials)) {
        return false;
    }
    *world = (World){WORLD_SCHEDULED, table->row_count, NEW(Epoch, table->row_count)};
    for (size_t row = 0; row < table->row_count; row++) {
        world->epochs[row] =
            (Epoch){trials ? trials[row] : (double)row + 1, {volatility[row], stochasticity[row]}};
        if (!check_epoch(world->epochs, row, err)) {
            return false;
        }
    }
    return true;
}

bool world_read(World *world, const char *path, Error *err) {
    OWNED_BY(table_free) Table table = {0};
    return table_file_read(path, &table, err) &&
           (read_epochs(world, &table, err) || FAIL_WITHIN(err, "%s", path));
}

void world_free(World *world) {
    free(world->epochs);
    *world = (World){0};
}

int64_t world_length(const World *world) {
    if (world->epoch_count < 2) {
        return PAPER_TRIALS;
    }
    const int64_t last = (int64_t)world->epochs[world->epoch_count - 1].first_trial;
    const bool row_a_trial = last == (int64_t)world->epoch_count;
    return row_a_trial || last > PAPER_TRIALS ? last : PAPER_TRIALS;
}

static Variances scheduled_at(const World *world, int64_t trial) {
    size_t begun = 0;
    for (size_t later = world->epoch_count; later - begun > 1;) {
        size_t middle = (begun + later) / 2;
        if (world->epochs[middle].first_trial <= (double)trial) {
            begun = middle;
        } else {
            later = middle;
        }
    }
    return world->epochs[begun].variances;
}

/* A square wave that is low in the first `period` trials, and high in the next. */
static double alternating(int64_t trial, int64_t period, double low, double high) {
    return trial / period % 2 ? high : low;
}

Variances world_at(const World *world, int64_t trial) {
    switch (world->kind) {
    case WORLD_FIGURE_1:
        return trial <= 500 ? (Variances){0.2, 1} : (Variances){1, 0.2};
    case WORLD_FIGURE_2:
        return (Variances){1.6, 0.8};
    case WORLD_FIGURE_3A:
        return (Variances){1.5, 2.5};
    case WORLD_FIGURE_3B:
        return (Variances){4 + 3 * sin(0.008 * (double)trial), 6 + 3 * sin(0.03 * (double)trial)};
    case WORLD_FIGURE_3C:
        return (Variances){alternating(trial + 199, 350, 0.2, 8.2),
                           alternating(trial + 299, 500, 2.2, 5.2)};
    case WORLD_FIGURE_3D:
        return (Variances){alternating(trial - 1, 200, 0.4, 8.4),
                           alternating(trial + 99, 150, 2.5, 10.5)};
    default:
        return scheduled_at(world, trial);
    }
}

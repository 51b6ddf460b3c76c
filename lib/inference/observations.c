#include "inference/observations.h"

#include "base/memory.h"
#include "stats/series.h"

enum { MOST_LEVELS = 200 };

void observations_free(Observations *observations) {
    free(observations->rows);
    free(observations->unit_ids);
    free(observations->unit_starts);
    free(observations->values);
    free(observations->positions);
    free(observations->gathered_y);
    free(observations->y_known);
    memset(observations, 0, sizeof *observations);
}

static bool same_rows_known(const Observations *observations, const double *y, size_t count) {
    if (!observations->y_known) {
        return isfinite(series_sum(y, count));
    }
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same &= observations->y_known[i] == (isfinite(y[i]) != 0);
    }
    return same;
}

static bool predictors_changed(const CellReader *reader, const TestPlaces *places) {
    bool changed = cell_reader_changed(reader, places->x);
    for (size_t i = 0; i < places->control_count; i++) {
        changed |= cell_reader_changed(reader, places->controls[i]);
    }
    return changed;
}

/* `predictors` are x and the controls. */
static void choose_rows(Observations *observations, const CellReader *reader, const double *y,
                        const double *const *predictors, size_t predictor_count) {
    size_t count = 0;
    bool *y_known = isfinite(series_sum(y, reader->count)) ? NULL : NEW(bool, reader->count);
    observations->y_known = y_known;
    observations->rows = NEW(size_t, reader->count);
    observations->positions = NEW(Position, reader->count);
    for (size_t i = 0; i < reader->count; i++) {
        bool known = isfinite(y[i]);
        if (y_known) {
            y_known[i] = known;
        }
        for (size_t k = 0; k < predictor_count; k++) {
            known &= isfinite(predictors[k][i]) || cell_is_label(predictors[k][i]);
        }
        observations->rows[count] = i;
        observations->positions[count] = reader->positions[i];
        count += known;
    }
    observations->design =
        (Design){.count = count, .stride = count, .positions = observations->positions};
    observations->gathered_y = count < reader->count ? NEW(double, count) : NULL;
}

static void find_units(Observations *observations, const CellReader *reader) {
    size_t most = size_max(1, size_min(reader->records->unit_count, observations->design.count));
    size_t *ids = observations->unit_ids = NEW(size_t, most);
    size_t *starts = observations->unit_starts = NEW(size_t, most + 1);
    size_t count = 0;
    for (size_t i = 0; i < observations->design.count; i++) {
        double unit = reader->rows[observations->rows[i]][PLACE_UNIT];
        if (unit == NO_UNIT) {
            break;
        }
        if (count == 0 || ids[count - 1] != (size_t)unit) {
            ids[count++] = (size_t)unit;
        }
        starts[count] = i + 1;
    }
    observations->unit_count = count;
}

/* The design's next series, all zero. There are `*series_count` so far. */
static double *add_series(Observations *observations, size_t *series_count) {
    size_t count = observations->design.count;
    RESIZE(observations->values, (*series_count + 1) * count);
    return memset(observations->values + (*series_count)++ * count, 0, count * sizeof(double));
}

static bool add_predictor(Observations *observations, const double *column, bool has_levels,
                          size_t *series_count) {
    size_t count = observations->design.count;
    size_t first = *series_count;
    double *series = add_series(observations, series_count);
    for (size_t i = 0; i < count; i++) {
        series[i] = column[observations->rows[i]];
        has_levels |= cell_is_label(series[i]);
    }
    OWNED_BY(dictionary_free) Dictionary levels = {0};
    *series_count -= has_levels;
    for (size_t i = 0; has_levels && i < count && levels.count <= MOST_LEVELS; i++) {
        uint64_t key = cell_key(column[observations->rows[i]]);
        size_t level = dictionary_add(&levels, &key, sizeof key);
        if (first + level > *series_count) {
            add_series(observations, series_count);
        }
        if (level > 0) {
            observations->values[(first + level - 1) * count + i] = 1;
        }
    }
    return levels.count <= MOST_LEVELS;
}

static bool observe_anew(Observations *observations, CellReader *reader, const TestPlaces *places,
                         const double *y, Error *err) {
    size_t predictor_count = 1 + places->control_count;
    OWNED const double **predictors = NEW(const double *, predictor_count);
    for (size_t k = 0; k < predictor_count; k++) {
        predictors[k] = cell_reader_series(reader, k ? places->controls[k - 1] : places->x, err);
        if (!predictors[k]) {
            return false;
        }
    }
    observations_free(observations);
    choose_rows(observations, reader, y, predictors, predictor_count);
    find_units(observations, reader);
    size_t series_count = 0;
    for (size_t k = 0; k < predictor_count; k++) {
        if (!add_predictor(observations, predictors[k], k + places->factor_count >= predictor_count,
                           &series_count)) {
            return FAIL(err,
                        "cannot hold column %s constant by its labels, since it has over %d "
                        "values; make it all numbers for --partial, or give it to --by",
                        collection_kept(reader->collection, places->controls[k - 1])->name,
                        MOST_LEVELS);
        }
    }
    Design *design = &observations->design;
    design->x = observations->values;
    design->controls = observations->values + design->count;
    design->control_count = series_count - 1;
    return true;
}

bool observe(Observations *observations, CellReader *reader, const TestPlaces *places, Error *err) {
    const double *y = cell_reader_series(reader, places->y, err);
    if (!y) {
        return false;
    }
    bool changed =
        predictors_changed(reader, places) || !same_rows_known(observations, y, reader->count);
    if (changed && !observe_anew(observations, reader, places, y, err)) {
        return false;
    }
    observations->changed = changed;
    observations->y = observations->gathered_y ? observations->gathered_y : y;
    for (size_t i = 0; observations->gathered_y && i < observations->design.count; i++) {
        observations->gathered_y[i] = y[observations->rows[i]];
    }
    return true;
}

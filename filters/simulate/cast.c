#include "simulate/cast.h"

#include "base/memory.h"
#include "cli/report.h"
#include "formats/reader.h"
#include "simulate/player.h"

static const char *path_of(const Cast *cast) {
    return cast->fits_path ? cast->fits_path : cast->draws_path;
}

bool cast_read_file(Cast *cast, Error *err) {
    if (cast->fits_path && cast->draws_path) {
        return FAIL_USAGE(err, "give --fits or --draws, not both");
    }
    const char *path = path_of(cast);
    return !path || (table_file_read(path, &cast->table, err) &&
                     (cast->table.row_count > 0 || FAIL(err, "%s: it has no rows", path)));
}

/* The subjects are numbered as they first appear, so the fits' rows can be looked up after them. */
static bool match_fits(Cast *cast, const Subjects *subjects, const Names *by, Error *err) {
    OWNED_BY(table_free) Table keys = {0};
    const Groups *known = &subjects->episodes.groups;
    for (size_t c = 0; c < by->count; c++) {
        table_add_column(&keys, by->items[c], "");
    }
    table_add_rows(&keys, subjects->count + cast->table.row_count);
    for (size_t c = 0, column; c < by->count; c++) {
        if (!table_find(&cast->table, by->items[c], &column, err)) {
            return false;
        }
        for (size_t s = 0; s < subjects->count; s++) {
            keys.columns[c].cells[s] = groups_cells(known, s)[c];
        }
        memcpy(keys.columns[c].cells + subjects->count, cast->table.columns[column].cells,
               cast->table.row_count * sizeof(Cell));
    }
    OWNED_BY(groups_free) Groups groups = {0};
    bool ok = groups_init(&groups, &keys, by, err);
    for (size_t i = 0; ok && i < keys.row_count; i++) {
        size_t subject = groups_of_row(&groups, &keys, i);
        size_t row = i - subjects->count;
        if (i >= subjects->count && subject < subjects->count &&
            !cell_equal(table_cell_or(&cast->table, "flags", row, NAN),
                        cell_label("too_few_trials"))) {
            ok = stages_add(&cast->stages[subject], cast->model, &cast->table, row, err);
        }
    }
    return ok;
}

static bool bind_fits(Cast *cast, const Subjects *subjects, const Names *by, Error *err) {
    cast->subject_count = subjects->count;
    cast->stages = NEW(FittedStages, subjects->count);
    if (!match_fits(cast, subjects, by, err)) {
        return false;
    }
    size_t unfitted = 0;
    for (size_t s = 0; s < subjects->count; s++) {
        unfitted += cast->stages[s].count == 0;
    }
    if (unfitted > 0 && unfitted < subjects->count) {
        WARN("%zu of %zu subjects have no fit, and are left out", unfitted, subjects->count);
    }
    return unfitted < subjects->count || FAIL(err, "it has a fit for none of the task's subjects");
}

bool cast_bind(Cast *cast, const Subjects *subjects, const Table *task, const Names *by,
               Error *err) {
    cast->model = subjects->model;
    if (!path_of(cast)) {
        return priors_can_be_drawn(cast->model, err);
    }
    bool ok = cast->fits_path
                  ? bind_fits(cast, subjects, by, err)
                  : population_draws_read(&cast->draws, &cast->table, subjects, task, err);
    return ok || FAIL_WITHIN(err, "%s", path_of(cast));
}

void cast_free(Cast *cast) {
    for (size_t s = 0; s < cast->subject_count; s++) {
        stages_free(&cast->stages[s]);
    }
    free(cast->stages);
    population_draws_free(&cast->draws);
    table_free(&cast->table);
}

FittedStages cast_subject(const Cast *cast, size_t subject, double place, gsl_rng *rng,
                          FittedStage *drawn) {
    if (cast->fits_path) {
        return cast->stages[subject];
    }
    size_t draw = (size_t)(place * (double)cast->draws.count);
    drawn->parameters = cast->draws_path
                            ? population_draws_subject(&cast->draws, draw, subject, rng)
                            : parameters_from_priors(cast->model, rng);
    return (FittedStages){drawn, 1};
}

#include "simulate/parameter_source.h"

#include "base/memory.h"
#include "cli/report.h"
#include "formats/reader.h"
#include "simulate/player.h"

static const char *path_of(const ParameterSource *source) {
    return source->fits_path ? source->fits_path : source->draws_path;
}

bool parameter_source_read_file(ParameterSource *source, Error *err) {
    if (source->fits_path && source->draws_path) {
        return FAIL_USAGE(err, "give --fits or --draws, not both");
    }
    const char *path = path_of(source);
    return !path || (table_file_read(path, &source->table, err) &&
                     (source->table.row_count > 0 || FAIL(err, "%s: it has no rows", path)));
}

/* The subjects are numbered as they first appear, so the fits' rows can be looked up after them. */
static bool match_fits(ParameterSource *source, const Subjects *subjects, const Names *by,
                       Error *err) {
    OWNED_BY(table_free) Table keys = {0};
    const Groups *known = &subjects->episodes.groups;
    for (size_t c = 0; c < by->count; c++) {
        table_add_column(&keys, by->items[c], "");
    }
    table_add_rows(&keys, subjects->count + source->table.row_count);
    for (size_t c = 0, column; c < by->count; c++) {
        if (!table_find(&source->table, by->items[c], &column, err)) {
            return false;
        }
        for (size_t s = 0; s < subjects->count; s++) {
            keys.columns[c].cells[s] = groups_cells(known, s)[c];
        }
        memcpy(keys.columns[c].cells + subjects->count, source->table.columns[column].cells,
               source->table.row_count * sizeof(Cell));
    }
    OWNED_BY(groups_free) Groups groups = {0};
    bool ok = groups_init(&groups, &keys, by, err);
    for (size_t i = 0; ok && i < keys.row_count; i++) {
        size_t subject = groups_of_row(&groups, &keys, i);
        size_t row = i - subjects->count;
        if (i >= subjects->count && subject < subjects->count &&
            !cell_equal(table_cell_or(&source->table, "flags", row, NAN),
                        cell_label("too_few_trials"))) {
            ok = stages_add(&source->stages[subject], source->model, &source->table, row, err);
        }
    }
    return ok;
}

static bool bind_fits(ParameterSource *source, const Subjects *subjects, const Names *by,
                      Error *err) {
    source->subject_count = subjects->count;
    source->stages = NEW(FittedStages, subjects->count);
    if (!match_fits(source, subjects, by, err)) {
        return false;
    }
    size_t unfitted = 0;
    for (size_t s = 0; s < subjects->count; s++) {
        unfitted += source->stages[s].count == 0;
    }
    if (unfitted > 0 && unfitted < subjects->count) {
        WARN("%zu of %zu subjects have no fit, and are left out", unfitted, subjects->count);
    }
    return unfitted < subjects->count || FAIL(err, "it has a fit for none of the task's subjects");
}

bool parameter_source_bind(ParameterSource *source, const Subjects *subjects, const Table *task,
                           const Names *by, Error *err) {
    source->model = subjects->model;
    if (!path_of(source)) {
        return priors_can_be_drawn(source->model, err);
    }
    bool ok = source->fits_path
                  ? bind_fits(source, subjects, by, err)
                  : population_draws_read(&source->draws, &source->table, subjects, task, err);
    return ok || FAIL_WITHIN(err, "%s", path_of(source));
}

void parameter_source_free(ParameterSource *source) {
    for (size_t s = 0; s < source->subject_count; s++) {
        stages_free(&source->stages[s]);
    }
    free(source->stages);
    population_draws_free(&source->draws);
    table_free(&source->table);
}

FittedStages parameter_source_stages(const ParameterSource *source, size_t subject, double place,
                                     gsl_rng *rng, FittedStage *drawn) {
    if (source->fits_path) {
        return source->stages[subject];
    }
    size_t draw = (size_t)(place * (double)source->draws.count);
    drawn->parameters = source->draws_path
                            ? population_draws_subject(&source->draws, draw, subject, rng)
                            : parameters_from_priors(source->model, rng);
    return (FittedStages){drawn, 1};
}

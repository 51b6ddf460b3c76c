#include "reject/outliers.h"

#include "base/memory.h"
#include "reject/robust_limits.h"

/* The trials that a running robust limit looks back on, so that a long session does not slow it.
 * Once it has that many, it is renewed only now and then. */
enum { RUNNING_TRIALS = 200, RENEWAL_TRIALS = 100 };

/* Power is compared only within a session, whose gain is its own, and within a channel or a
 * frequency. A table read from CSV no longer declares those as axes. */
static bool parts_trials(const Outliers *outliers, const Column *column) {
    bool by_name = column->name == intern("session") || column->name == intern("channel") ||
                   (column->name == intern("frequency") && !outliers->bands.items[0].name);
    return column->along == 0 && (column->is_axis || (by_name && outliers->rule == RULE_ROBUST));
}

static bool find_groups(Outliers *outliers, const Stage *stage, const Table *table, Error *err) {
    OWNED_BY(names_free) Names by = {0};
    for (size_t i = 0; i < stage->by.count; i++) {
        size_t column;
        if (!table_find(table, stage->by.items[i], &column, err)) {
            return FAIL_WITHIN(err, "--by");
        }
        if (table->columns[column].storage != STORED_AXIS) {
            names_add(&by, table->columns[column].name);
        }
    }
    for (const Column *column = table->columns; column < table->columns + table->column_count;
         column++) {
        if (parts_trials(outliers, column) && !names_find(&by, column->name, NULL)) {
            names_add(&by, column->name);
        }
    }
    return groups_init(&outliers->groups, table, &by, err);
}

static bool add_flags(const Stage *stage, Table *table, const char *name, AxisSet along,
                      size_t *column, Error *err) {
    const char *full_name = stage_prefixed(stage, name);
    if (table_has_exactly(table, full_name, NULL)) {
        return stage_add_column(stage, table, name, "", column, err);
    }
    *column = table_add_cells(table, full_name, "", along);
    return true;
}

bool outliers_start(Outliers *outliers, const Stage *stage, Table *table, Error *err) {
    if (!bands_find(&outliers->bands, table, &outliers->names, err)) {
        return false;
    }
    if (outliers->bands.count == 0) {
        return FAIL(err,
                    "'%s' has no column of power; run bandpower first, name its table with -t, or "
                    "give --peak-to-peak",
                    stage->table);
    }
    outliers->courses = courses_new(table);
    for (size_t b = 0; b < outliers->bands.count; b++) {
        outliers->value_count +=
            outliers->bands.items[b].tested_count * outliers->courses.course_count;
    }
    outliers->values = NEW(double, outliers->value_count);
    outliers->ok = cell_label("ok");
    AxisSet along = outliers->courses.others;
    return find_groups(outliers, stage, table, err) &&
           add_flags(stage, table, "rejected", along, &outliers->count_column, err) &&
           add_flags(stage, table, "reject_status", along, &outliers->status_column, err);
}

void outliers_free(Outliers *outliers) {
    for (size_t g = 0; g < outliers->group_count; g++) {
        free(outliers->powers[g].values);
        free(outliers->powers[g].sums);
        free(outliers->powers[g].limits);
    }
    free(outliers->powers);
    free(outliers->values);
    free(outliers->bands.items);
    courses_free(&outliers->courses);
    groups_free(&outliers->groups);
    names_free(&outliers->names);
}

static double course_mean(const Courses *courses, size_t course) {
    const Cell *cell = courses->block + courses_start(courses, course);
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < courses->length; i++, cell += courses->stride) {
        if (!isnan(*cell)) {
            sum += *cell;
            count++;
        }
    }
    return sum / (double)count;
}

/* Reads the trial's tested values, and returns its group. */
static GroupPower *take_trial(Outliers *outliers, const Table *table, size_t row) {
    double *value = outliers->values;
    for (size_t b = 0; b < outliers->bands.count; b++) {
        for (size_t i = 0; i < outliers->bands.items[b].tested_count; i++) {
            courses_read(&outliers->courses, table, outliers->bands.items[b].columns[i], row);
            for (size_t course = 0; course < outliers->courses.course_count; course++) {
                *value++ = course_mean(&outliers->courses, course);
            }
        }
    }
    size_t group = groups_of_row(&outliers->groups, table, row);
    if (group == outliers->group_count) {
        RESERVE(outliers->powers, outliers->group_capacity, ++outliers->group_count);
        outliers->powers[group] = (GroupPower){0};
    }
    return &outliers->powers[group];
}

static void count_trial(const Outliers *outliers, GroupPower *group) {
    size_t width = outliers->value_count;
    if (group->count < RUNNING_TRIALS || (group->count + 1) % RENEWAL_TRIALS == 0) {
        free(group->limits);
        group->limits = NULL;
    }
    if (outliers->rule == RULE_MEAN) {
        group->sums = group->sums ? group->sums : NEW(double, 2 * width);
        for (size_t i = 0; i < width; i++) {
            bool finite = isfinite(outliers->values[i]);
            group->sums[2 * i] += finite ? outliers->values[i] : 0;
            group->sums[2 * i + 1] += finite;
        }
        return;
    }
    size_t slot = outliers->running ? group->count % RUNNING_TRIALS : group->count;
    group->count++;
    RESERVE(group->values, group->capacity, (slot + 1) * width);
    for (size_t i = 0; i < width; i++) {
        group->values[slot * width + i] = (float)outliers->values[i];
    }
}

static const Interval *limits_of(const Outliers *outliers, GroupPower *group) {
    if (group->limits) {
        return group->limits;
    }
    size_t width = outliers->value_count;
    size_t trials = outliers->running ? size_min(group->count, RUNNING_TRIALS) : group->count;
    OWNED double *powers = NEW(double, trials + 1);
    group->limits = NEW(Interval, width);
    for (size_t i = 0; i < width; i++) {
        size_t count = 0;
        for (size_t trial = 0; trial < trials; trial++) {
            powers[count] = group->values[trial * width + i];
            count += powers[count] > 0 && isfinite(powers[count]);
        }
        group->limits[i] = outliers->rule == RULE_MEAN
                               ? (Interval){-INFINITY, outliers->factor * group->sums[2 * i] /
                                                           group->sums[2 * i + 1]}
                               : robust_limits(powers, count, outliers->factor);
    }
    return group->limits;
}

/* Judges one course of the trial in hand. */
static void judge_course(Outliers *outliers, const Interval *limits, Table *table, size_t row,
                         size_t course) {
    size_t course_count = outliers->courses.course_count;
    const char *status = "outlying";
    size_t count = 0;
    size_t at = course;
    for (size_t b = 0; b < outliers->bands.count; b++) {
        const BandColumns *band = &outliers->bands.items[b];
        bool outlying = false;
        for (size_t i = 0; i < band->tested_count; i++, at += course_count) {
            outlying |=
                outliers->values[at] < limits[at].from || outliers->values[at] > limits[at].to;
        }
        for (size_t i = 0; outlying && i < band->column_count; i++) {
            courses_blank(&outliers->courses, table, band->columns[i], row, course);
        }
        status = outlying && band->name ? intern_format("%s %s", status, band->name) : status;
        count += outlying;
    }
    table->columns[outliers->count_column].cells[row * course_count + course] = (double)count;
    table->columns[outliers->status_column].cells[row * course_count + course] =
        count > 0 ? cell_label(status) : outliers->ok;
}

static void judge_trial(Outliers *outliers, GroupPower *group, Table *table, size_t row) {
    const Interval *limits = limits_of(outliers, group);
    for (size_t course = 0; course < outliers->courses.course_count; course++) {
        judge_course(outliers, limits, table, row, course);
    }
}

bool outliers_count(Outliers *outliers, Table *table, Error *err) {
    for (size_t b = 0; b < outliers->bands.count; b++) {
        for (size_t i = 0; i < outliers->bands.items[b].tested_count; i++) {
            if (!table_check_numbers(table, outliers->bands.items[b].columns[i], err)) {
                return false;
            }
        }
    }
    for (size_t row = 0; row < table->row_count; row++) {
        GroupPower *group = take_trial(outliers, table, row);
        count_trial(outliers, group);
        if (outliers->running) {
            judge_trial(outliers, group, table, row);
        }
    }
    return groups_check_count(&outliers->groups, err);
}

void outliers_blank(Outliers *outliers, Table *table) {
    for (size_t row = 0; row < table->row_count; row++) {
        judge_trial(outliers, take_trial(outliers, table, row), table, row);
    }
}

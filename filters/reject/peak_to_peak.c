#include "reject/peak_to_peak.h"

#include "base/memory.h"
#include "cli/report.h"

bool peak_to_peak_start(PeakToPeak *test, const Stage *stage, Table *table, Error *err) {
    test->courses = courses_new(table);
    test->excesses = NEW(size_t, test->courses.course_count);
    if (test->courses.others == table_all_axes(table)) {
        return FAIL(err,
                    "'%s' has no axis lag; --peak-to-peak works on the table that epoch writes",
                    stage->table);
    }
    return table_find(table, "amplitude", &test->amplitude, err) &&
           courses_check_column(table, test->amplitude, err) &&
           stage_add_column(stage, table, "rejected", "", &test->count_column, err) &&
           stage_add_column(stage, table, "reject_status", "", &test->status_column, err);
}

/* Missing values are passed over. */
static double swing(const Courses *courses, size_t course) {
    const Cell *cell = courses->block + courses_start(courses, course);
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < courses->length; i++, cell += courses->stride) {
        lowest = *cell < lowest ? *cell : lowest;
        highest = *cell > highest ? *cell : highest;
    }
    return highest - lowest;
}

bool peak_to_peak_blank(PeakToPeak *test, Table *table, Error *err) {
    if (!table_check_numbers(table, test->amplitude, err)) {
        return false;
    }
    Courses *courses = &test->courses;
    for (size_t row = 0; row < table->row_count; row++) {
        courses_read(courses, table, test->amplitude, row);
        size_t count = 0;
        bool has_values = false;
        for (size_t course = 0; course < courses->course_count; course++) {
            double range = swing(courses, course);
            bool is_over = range > test->limit;
            has_values |= range >= 0;
            count += is_over;
            test->excesses[course] += is_over;
        }
        test->rows += has_values;
        test->blanked += count > 0;
        for (size_t course = 0; count > 0 && course < courses->course_count; course++) {
            courses_blank(courses, table, test->amplitude, row, course);
        }
        table->columns[test->count_column].cells[row] = (double)count;
        table->columns[test->status_column].cells[row] =
            cell_label(count > 0 ? "peak_to_peak" : "ok");
    }
    return true;
}

void peak_to_peak_warn(const PeakToPeak *test, const Table *table) {
    if (2 * test->blanked <= test->rows) {
        return;
    }
    size_t worst = 0;
    for (size_t course = 1; course < test->courses.course_count; course++) {
        worst = test->excesses[course] > test->excesses[worst] ? course : worst;
    }
    const char *blame = "";
    size_t channel = 0;
    if (table_has(table, "channel", &channel) && table->columns[channel].storage == STORED_AXIS) {
        const Column *column = &table->columns[channel];
        size_t place = table_project(table, table_all_axes(table),
                                     courses_start(&test->courses, worst), column->along);
        blame = intern_format(", or leave out channels such as %s, which is over it in %zu",
                              cell_name(table->axes[column_axis(column)].values[place]),
                              test->excesses[worst]);
    }
    WARN("%zu of %zu epochs were blanked; raise --peak-to-peak%s", test->blanked, test->rows,
         blame);
}

void peak_to_peak_free(PeakToPeak *test) {
    courses_free(&test->courses);
    free(test->excesses);
}

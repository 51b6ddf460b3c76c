#include "epoch/course.h"

enum { BASELINE_MEAN, BASELINE_DEVIATION, BASELINE_VALUES };

static size_t window_count(const Course *course, const Readings *readings) {
    return readings->status_count / course->unit_count;
}

static size_t point_count(const Readings *readings) {
    return readings->value_count / readings->status_count;
}

Readings *course_readings_new(const Course *course, const EpochWindows *epoch) {
    size_t count = course->unit_count * epoch->series.count;
    return readings_new(count * (epoch->kind == WINDOW_MAIN ? course->points : BASELINE_VALUES),
                        count);
}

float *course_values(const Course *course, Readings *readings, size_t unit, size_t window) {
    return readings->values +
           (unit * window_count(course, readings) + window) * point_count(readings);
}

void course_judge(const Course *course, Readings *readings, size_t unit, size_t window,
                  EpochStatus status) {
    float *values = course_values(course, readings, unit, window);
    readings_mark(readings, unit * window_count(course, readings) + window, 1, status);
    for (size_t i = 0; status != EPOCH_OK && i < point_count(readings); i++) {
        values[i] = NAN;
    }
}

void course_set_baseline(const Course *course, Readings *readings, size_t unit, double mean,
                         const double *values, size_t count) {
    float *baseline = course_values(course, readings, unit, 0);
    baseline[BASELINE_MEAN] = (float)mean;
    baseline[BASELINE_DEVIATION] = 1;
    if (course->settings->scale == SCALE_Z) {
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            sum += values[i] - values[0];
            squares += (values[i] - values[0]) * (values[i] - values[0]);
        }
        baseline[BASELINE_DEVIATION] =
            (float)sqrt((squares - sum * sum / (double)count) / (double)count);
    }
    course_judge(course, readings, unit, 0,
                 baseline[BASELINE_DEVIATION] > 0 ? EPOCH_OK : EPOCH_FLAT);
}

static bool declare(EpochMeasure *measure, ResultTable *results, const Table *trials, Error *err) {
    Course *course = (Course *)measure;
    result_table_start(results, trials);
    if (!result_table_add_axis(results, course->axis, "", course->labels, course->unit_count,
                               err) ||
        !(course->samples
              ? result_table_add_axis(results, "lag", "s", course->samples, course->points, err)
              : result_table_add_lags(results, &course->settings->windows, err))) {
        return false;
    }
    course->column = results->table.column_count;
    const char *unit = course->settings->scale == SCALE_Z ? "z" : course->unit;
    return result_table_add_values(results, measure->what, unit, table_all_axes(&results->table),
                                   err) &&
           result_table_add_status(results, "epoch_status", err);
}

static bool write_course(EpochMeasure *measure, ResultTable *results, const EpochRow *trial,
                         Error *err) {
    const Course *course = (Course *)measure;
    const Readings *main = trial->readings[WINDOW_MAIN];
    const Readings *baseline = trial->readings[WINDOW_BASELINE];
    size_t steps = epoch_lag_count(&course->settings->windows);
    size_t length = steps * course->points;
    result_table_add_row(results, trial->rows, trial->row);
    float *out = result_table_floats(results, course->column);
    uint8_t *codes = result_table_codes(results);
    for (size_t unit = 0; unit < course->unit_count; unit++, out += length, codes += length) {
        size_t first = unit * window_count(course, main) + trial->first_window;
        const float *values = main->values + first * course->points;
        const float *base = baseline ? baseline->values + unit * BASELINE_VALUES : (float[]){0, 1};
        float mean = base[BASELINE_MEAN];
        float scale = 1 / base[BASELINE_DEVIATION];
        for (size_t i = 0; i < length; i++) {
            out[i] = (values[i] - mean) * scale;
        }
        EpochStatus of_baseline = baseline ? readings_status(baseline, unit) : EPOCH_OK;
        for (size_t step = 0; step < steps; step++) {
            memset(codes + step * course->points,
                   result_table_code(readings_status(main, first + step), of_baseline),
                   course->points);
        }
    }
    return result_table_end_row(results, err);
}

void course_init(Course *course, const CourseSettings *settings, const char *what) {
    *course = (Course){
        .measure = {.table = "epochs", .what = what, .declare = declare, .write = write_course},
        .settings = settings,
        .points = 1,
    };
}

#include "tracking/feeds.h"

#include "base/memory.h"
#include "base/simd_math.h"
#include "table/cells.h"

#include <float.h>

static bool is_variance(CourseInput input) {
    return input == INPUT_VOLATILITY || input == INPUT_STOCHASTICITY;
}

bool feeds_parse(InputFeed *feeds, Error *err) {
    for (CourseInput input = 0; input < INPUT_COUNT; input++) {
        InputFeed *feed = &feeds[input];
        feed->constant = feed->text && (input == INPUT_START || is_variance(input)) &&
                         number_parse(feed->text, strlen(feed->text), &feed->value);
        if (feed->constant && is_variance(input) && feed->value < 0) {
            return FAIL_USAGE(err,
                              "--volatility and --stochasticity are variances, so %s is too "
                              "small; give 0 or more",
                              feed->text);
        }
    }
    return true;
}

bool feeds_bind(InputFeed *feeds, const Table *table, Error *err) {
    for (InputFeed *feed = feeds; feed < feeds + INPUT_COUNT; feed++) {
        if (feed->text && !feed->constant && !table_find(table, feed->text, &feed->column, err)) {
            return false;
        }
    }
    return true;
}

static const double *repeat(InputFeed *feed, size_t count) {
    if (count >= feed->capacity) {
        RESERVE(feed->repeated, feed->capacity, count + 1);
        cells_fill(feed->repeated, feed->capacity, feed->value);
    }
    return feed->repeated;
}

/* The first of the values from `row` on that is not a finite number of at least `least`. */
VECTORISED static size_t next_unusual(const double *values, size_t row, size_t count,
                                      double least) {
    for (; row + DOUBLE_LANES <= count; row += DOUBLE_LANES) {
        Doubles some = *(const Doubles *)&values[row];
        Longs usual = (some >= least) & (some <= DBL_MAX);
        if (!(usual[0] & usual[1] & usual[2] & usual[3])) {
            break;
        }
    }
    while (row < count && values[row] >= least && values[row] <= DBL_MAX) {
        row++;
    }
    return row;
}

static bool check(const Table *table, size_t column, bool variance, const double *rewards,
                  Error *err) {
    const double *values = table->columns[column].cells;
    const double least = variance ? 0 : -DBL_MAX;
    const size_t count = table->row_count;
    for (size_t row = 0; (row = next_unusual(values, row, count, least)) < count; row++) {
        if (cell_is_label(values[row])) {
            return table_numbers(table, column, err) != NULL;
        }
        if (!isnan(values[row]) || (variance && !isnan(rewards[row]))) {
            return FAIL(err, "column '%s' is %s in row %zu; it must be %s",
                        table->columns[column].name,
                        isnan(values[row]) ? "missing" : cell_name(values[row]),
                        table_row_number(table, row),
                        variance ? "a finite variance, 0 or more" : "finite or missing");
        }
    }
    return true;
}

bool feeds_read(InputFeed *feeds, const Table *table, const double **inputs, Error *err) {
    for (CourseInput input = 0; input < INPUT_COUNT; input++) {
        InputFeed *feed = &feeds[input];
        if (!feed->text) {
            inputs[input] = NULL;
        } else if (feed->constant) {
            inputs[input] = repeat(feed, table->row_count);
        } else if (check(table, feed->column, is_variance(input), inputs[INPUT_REWARD], err)) {
            inputs[input] = table->columns[feed->column].cells;
        } else {
            return false;
        }
    }
    return true;
}

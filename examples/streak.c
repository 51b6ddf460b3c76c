/* streak: a table filter of your own, which counts the rewards in a row so far.
 *
 *     cc streak.c -o streak $(pkg-config --cflags --libs peck)
 *     simulate bandit --trials 20 | ./streak | plot-export --columns trial,reward,streak
 */
#include <stream/filter.h>

static const char *reward_name;
static size_t reward_column;
static size_t streak_column;
static double streak; /* carried from one batch of rows to the next */

static const Option options[] = {
    {"reward", "COL", "the outcome", .text = &reward_name, .initial = "reward"},
    {0},
};

/* The table has its columns, and no rows yet. */
static bool start(Stage *stage, Table *table, Error *err) {
    return table_find(table, reward_name, &reward_column, err) &&
           stage_add_column(stage, table, "streak", NULL, &streak_column, err);
}

/* The table has the next batch of rows, in which the new column is missing. */
static bool flow(Stage *stage, Table *table, Error *err) {
    (void)stage;
    const double *rewards = table_numbers(table, reward_column, err);
    for (size_t row = 0; rewards && row < table->row_count; row++) {
        if (!isnan(rewards[row])) {
            streak = rewards[row] > 0 ? streak + 1 : 0;
            table->columns[streak_column].cells[row] = streak;
        }
    }
    return rewards != NULL;
}

int main(int argc, char **argv) {
    static const Filter filter = {
        .usage = {"streak", "count the rewards in a row", .options = options},
        .table = {.start = start, .flow = flow},
    };
    return filter_main(&filter, argc, argv);
}

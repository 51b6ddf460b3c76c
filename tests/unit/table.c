/* Cells, tables and groups. */
#include "unit.h"

#include "base/memory.h"
#include "stats/random.h"
#include "table/cells.h"
#include "table/episodes.h"

static Cell parse(const char *text) {
    return cell_of_text(text);
}

static Table table_of(const char *name, const Cell *cells, size_t count) {
    Table table = {0};
    table_add_column(&table, name, NULL);
    for (size_t row = 0; row < count; row++) {
        table_add_row(&table, &cells[row]);
    }
    return table;
}

static void text_is_typed_by_its_spelling(void **state) {
    (void)state;
    assert_true(cell_equal(parse("1"), parse("1.0")));
    assert_true(cell_equal(parse("-0"), parse("0")));
    assert_near(parse("-1.5e3"), -1500, 0);
    const char *missing[] = {"", "NA", "n/a", "nan", "#N/A"};
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        assert_true(cell_is_missing(parse(missing[i])));
    }
    const char *labels[] = {"S+", "0x10", "1e", "1e999", "-", "12345678901234567890"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        assert_true(cell_is_label(parse(labels[i])));
        assert_string_equal(cell_name(parse(labels[i])), labels[i]);
    }
}

static void any_number_survives_text(void **state) {
    (void)state;
    gsl_rng *rng = random_new(1, 0);
    for (int i = 0; i < 100000; i++) {
        double number =
            ldexp(gsl_rng_uniform(rng) - 0.5, (int)gsl_rng_uniform_int(rng, 2090) - 1070);
        char text[NUMBER_TEXT_SIZE];
        size_t size = number_format(number, text);
        assert_near(strtod(text, NULL), number, 0);
        double back;
        assert_true(number_parse(text, size, &back));
        assert_near(back, number, 0);
    }
    gsl_rng_free(rng);
}

static void scans_see_an_odd_cell_anywhere(void **state) {
    (void)state;
    Cell cells[40];
    for (size_t odd = 0; odd < COUNT_OF(cells); odd++) {
        cells_fill(cells, COUNT_OF(cells), CELL_MISSING);
        cells[odd] = cell_label("x");
        assert_false(cells_have_label(cells, odd));
        assert_true(cells_have_label(cells, odd + 1));
        assert_int_equal(cells_repeats(cells, COUNT_OF(cells)), odd > 0 ? odd : 1);
    }
}

static void an_exact_name_beats_another_case(void **state) {
    (void)state;
    OWNED_BY(table_free) Table table = table_of("RT", NULL, 0);
    size_t column = SIZE_MAX;
    assert_true(table_has(&table, "rt", &column));
    assert_int_equal(column, 0);
    table_add_column(&table, "rt", NULL);
    assert_true(table_has(&table, "rt", &column));
    assert_int_equal(column, 1);
    Error err;
    assert_false(table_find(&table, "Rt", &column, &err));
    assert_string_equal(err.text, "no column 'Rt'; the columns are RT, rt");
}

static void messages_give_the_row_as_it_was_read(void **state) {
    (void)state;
    OWNED_BY(table_free) Table table = table_of("x", (Cell[]){1, 2, 3, 4, cell_label("five")}, 5);
    table_drop_rows(&table, 1);
    table_keep(&table, (bool[]){true, false, false, true});
    table_drop_rows(&table, 1);
    Error err;
    assert_null(table_numbers(&table, 0, &err));
    assert_string_equal(err.text, "column 'x', row 5: 'five' is not a number");
}

static void groups_come_in_order_of_first_appearance(void **state) {
    (void)state;
    enum { ROWS = 5000, VALUES = 300 };
    gsl_rng *rng = random_new(2, 0);
    Cell cells[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        cells[row] = (Cell)gsl_rng_uniform_int(rng, VALUES);
    }
    gsl_rng_free(rng);
    OWNED_BY(table_free) Table table = table_of("x", cells, ROWS);
    OWNED_BY(names_free) Names by = {0};
    names_add(&by, "x");
    OWNED_BY(groups_free) Groups groups;
    Error err;
    assert_true(groups_init(&groups, &table, &by, &err));
    OWNED_BY(partition_free) Partition parts = groups_partition(&groups, &table);
    assert_int_equal(parts.count, VALUES);
    assert_int_equal(parts.starts[VALUES], ROWS);
    for (size_t g = 0; g < VALUES; g++) {
        assert_true(g == 0 || parts.rows[parts.starts[g - 1]] < parts.rows[parts.starts[g]]);
        for (size_t i = parts.starts[g]; i < parts.starts[g + 1]; i++) {
            assert_near(cells[parts.rows[i]], groups_cells(&groups, g)[0], 0);
            assert_true(i == parts.starts[g] || parts.rows[i - 1] < parts.rows[i]);
        }
    }
}

static void a_learner_restarts_where_told_and_refuses_to_mix_runs(void **state) {
    (void)state;
    OWNED_BY(table_free) Table table = table_of("run", (Cell[]){1, 1, 2, 1}, 4);
    OWNED_BY(names_free) Names run = {0};
    names_add(&run, "run");
    Episodes episodes;
    EpisodeStep step;
    Error err;
    assert_true(episodes_init(&episodes, &table, &(Names){0}, &run, &err));
    for (size_t row = 0; row < 4; row++) {
        assert_true(episodes_step(&episodes, &table, row, &step, &err));
        assert_int_equal(step.fresh, row != 1);
    }
    episodes_free(&episodes);
    assert_true(episodes_init(&episodes, &table, &(Names){0}, &(Names){0}, &err));
    assert_true(episodes_step(&episodes, &table, 0, &step, &err));
    assert_int_equal(episodes_extent(&episodes, &table, 0), 2);
    assert_false(episodes_step(&episodes, &table, 2, &step, &err));
    episodes_free(&episodes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_typed_by_its_spelling),
        cmocka_unit_test(any_number_survives_text),
        cmocka_unit_test(scans_see_an_odd_cell_anywhere),
        cmocka_unit_test(an_exact_name_beats_another_case),
        cmocka_unit_test(messages_give_the_row_as_it_was_read),
        cmocka_unit_test(groups_come_in_order_of_first_appearance),
        cmocka_unit_test(a_learner_restarts_where_told_and_refuses_to_mix_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

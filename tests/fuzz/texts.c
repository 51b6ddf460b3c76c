/* The parsers of what users type, and of the small files that they name. */
#include "acquire/file_name.h"
#include "acquire/order.h"
#include "base/memory.h"
#include "cli/value.h"
#include "epochs/bands.h"
#include "fuzz.h"
#include "plot-export/figure/html.h"
#include "qlearn/settings.h"
#include "simulate/protocol.h"
#include "stream/socket/endpoint.h"
#include "table/expression.h"
#include "table/script_traits.h"

enum { ROWS = 6 };

static void fill_awkward_table(Table *table) {
    const Cell columns[][ROWS] = {
        {1, 1, 2, 2, 1, CELL_MISSING},
        {0, -1.5, 0x1p63, -INFINITY, 1e-310, CELL_MISSING},
        {cell_label("left 12"), cell_label(""), cell_label("é*"), 3, -0.0, CELL_MISSING},
    };
    table_add_column(table, "run", "");
    table_add_column(table, "x", "s");
    table_add_column(table, "label", "");
    table_add_rows(table, ROWS);
    for (size_t c = 0; c < COUNT_OF(columns); c++) {
        memcpy(table->columns[c].cells, columns[c], sizeof columns[c]);
    }
}

void fuzz_expression(Bytes input) {
    OWNED char *text = text_of(input);
    OWNED_BY(table_free) Table table = {0};
    fill_awkward_table(&table);
    const Names by = {.count = 1, .items = (const char *[]){"run"}};
    Cell results[ROWS];
    Error err;
    Expression *expression = expression_compile(text, &table, &err);
    if (expression && expression_group(expression, &table, &by, &err) &&
        expression_evaluate(expression, &table, results, &err) &&
        expression_select(expression, &table, &err)) {
        assert(script_unit(expression_script(expression), &table) != NULL);
        for (size_t row = 0; row < ROWS; row++) {
            assert(cell_text(results[row], (char[NUMBER_TEXT_SIZE]){0}) != NULL);
        }
    }
    expression_free(expression);
}

void fuzz_protocol(Bytes input) {
    OWNED char *text = text_of(input);
    OWNED_BY(protocol_free) Protocol protocol = {0};
    Error err;
    if (protocol_parse(&protocol, text, &err)) {
        assert(protocol.phase_count > 0 && protocol.phases[0].trials.count > 0);
    }
}

static void read_as_bands(const char *text) {
    BandSettings bands = {.spectrum = {NAN, NAN}, .resolution = 1};
    names_add(&bands.texts, text);
    Error err;
    const bool read = bands_complete(&bands, &err);
    assert(read ? bands.edges[0].from > 0 : err.kind == ERROR_USAGE);
    bands_free(&bands);
}

static void read_as_model(const char *text) {
    const Names items = {.count = 1, .items = (const char *[]){text}};
    const ModelSettings plain = {.recipe = {"two-rate"}, .design = {"choice", "reward"}};
    const ModelSettings fixed = {.recipe = plain.recipe, .design = plain.design, .fix = items};
    const QlearnSettings settings[] = {
        {&fixed, .beta_max = NAN, .reward_scale = NAN},
        {&plain, .priors = items, .beta_max = NAN, .reward_scale = NAN}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        OWNED_BY(model_text_free) ModelText lines = {0};
        Error err;
        const bool loaded = model_settings_load(settings[i].model, &lines, &err);
        Model *model = loaded ? model_new(&lines, &plain.design, NULL, &err) : NULL;
        const bool read = model && settings_apply(&settings[i], &(Interval){0, 1}, model, &err);
        assert(read || err.kind == ERROR_USAGE);
        model_free(model);
    }
}

static void read_as_paths(const char *text) {
    OWNED_BY(names_free) Names paths = {0};
    OWNED_BY(names_free) Names keys = {0};
    OWNED_BY(names_free) Names values = {0};
    names_split(&paths, text, ',');
    file_name_parts(paths.items[0], &keys, &values);
    Error err;
    const bool ordered = order_arrange(&paths, DATES_AUTO, &err);
    assert(keys.count == values.count && (ordered || paths.count > 1));
}

/* The text as each kind of value, as a cell, and as the place of a socket, which is not opened. */
void fuzz_option(Bytes input) {
    OWNED char *text = text_of(input);
    OWNED_BY(names_free) Names list = {0};
    Numbers numbers = {0};
    const Option options[] = {
        {"integer", "N", "", .integer = &(int64_t){0}},
        {"number", "X", "", .number = &(double){0}, .positive = true},
        {"interval", "A,B", "", .interval = &(Interval){0}},
        {"numbers", "A,...", "", .numbers = &numbers, .min = -1, .max = 1e6},
        {"list", "NAMES", "", .list = &list},
        {"choice", "one|two", "", .choice = &(unsigned){0}},
    };
    Error err;
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const bool stored = option_store(&options[i], text, &err);
        assert(stored || err.kind == ERROR_USAGE);
    }
    free(numbers.items);
    read_as_bands(text);
    read_as_model(text);
    read_as_paths(text);

    const bool placed = endpoint_parse_place(&(Endpoint){.name = text}, &err);
    assert(placed || err.kind == ERROR_USAGE);

    const Cell cell = cell_parse(input.bytes, input.size);
    if (isfinite(cell)) {
        const double again = strtod(cell_text(cell, (char[NUMBER_TEXT_SIZE]){0}), NULL);
        assert(again == cell);
    }
}

void fuzz_keys(Bytes input) {
    put_file("own.key", take_part(&input));
    put_file("peers.pub", input);
    OWNED_BY(keyring_free) Keyring keyring = {0};
    const Names allowed = {.count = 1, .items = (const char *[]){"peers.pub"}};
    Error err;
    if (keyring_read(&keyring, "own.key", &allowed, &err)) {
        assert(keyring_allows(&keyring, &keyring.allowed[0]));
    }
}

void fuzz_report(Bytes input) {
    put_file("part", input);
    OWNED_BY(buffer_free) Buffer body = {0};
    Error err;
    const bool added = html_add_file(&body, "part", &err);
    assert(added || body.size == 0);
}

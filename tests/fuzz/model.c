/* A model's text: parsed, bound to a table, differentiated, written as C, and interpreted. */
#include "base/memory.h"
#include "fuzz.h"
#include "model/routines.h"
#include "model/subjects.h"

enum { ROWS = 5 };

static void fill_table(Table *table) {
    const Cell a = cell_label("a");
    const Cell rows[ROWS][6] = {{0, 1, a, 1, 0.5, a},
                                {1, 0, 2, 0, -3, 1},
                                {CELL_MISSING, 1, a, 0, 0, 2},
                                {1, CELL_MISSING, CELL_MISSING, CELL_MISSING, 1e40, CELL_MISSING},
                                {0, -2, 2, 1, CELL_MISSING, a}};
    table_add_columns(table, "choice,reward,state,choice2,prediction,cue", "");
    for (size_t row = 0; row < ROWS; row++) {
        table_add_row(table, rows[row]);
    }
}

static void run(Model *model, const Trials *trials) {
    Parameters point = {0};
    Lanes lanes[MAX_PARAMETERS] = {0};
    Lanes results[MAX_RESULTS];
    double values[MAX_QUANTITIES];
    for (size_t p = 0; p < model->parameter_count; p++) {
        lanes[p].at[0] = point.of[p] = clamp(0.6, model->parameters[p].range);
    }
    model_quantities(model, &point, 1, values);
    const Window all = {0, trials->count};
    OWNED_BY(agent_free) Agent agent;
    agent_init(&agent, model, &point);
    agent_replay(&agent, trials, all);
    OWNED_BY(sequence_free) Sequence sequence = sequence_of(model, trials, all, &agent);
    OWNED_BY(buffer_free) Buffer text = {0};
    Error err;
    if (routine_prepare(model, KERNEL_INFORMATION, &text, &err)) {
        const char *code = buffer_text(&text);
        assert(!strpbrk(code, "#'\\/") && !strstr(code, "system"));
        sequence_evaluate(&sequence, KERNEL_INFORMATION, lanes, 1, results);
    }
}

void fuzz_model(Bytes input) {
    OWNED char *lines = text_of(input);
    OWNED_BY(table_free) Table table = {0};
    OWNED_BY(model_text_free) ModelText text = {.name = "fuzz"};
    const TaskDesign design = {"choice", "reward"};
    Error err;
    fill_table(&table);
    if (!model_text_add(&text, "fuzz", lines, TEXT_AFTER, &err)) {
        return;
    }
    model_free(model_new(&text, &design, NULL, &err));
    Model *model = model_new(&text, &design, &table, &err);
    Subjects subjects = {0};
    if (model && subjects_init(&subjects, model, &design, &(Names){0}, &table, &err) &&
        subjects_read(&subjects, &table, &err)) {
        run(model, &subjects.items[0]);
    }
    subjects_free(&subjects);
    model_free(model);
}

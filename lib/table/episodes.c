#include "table/episodes.h"

#include "base/memory.h"
#include "table/cells.h"

#include <strings.h>

void episodes_account_for(Episodes *episodes, const Groups *groups) {
    for (size_t i = 0; i < groups->column_count; i++) {
        identities_excuse(&episodes->identities, groups->columns[i]);
    }
}

bool episodes_init(Episodes *episodes, const Table *table, const Names *by, const Names *reset,
                   Error *err) {
    *episodes = (Episodes){0};
    episodes->guards_runs =
        by->count == 0 && reset->count == 0 && table_has(table, "run", &episodes->run_column);
    if (groups_init(&episodes->groups, table, by, err) &&
        groups_init(&episodes->resets, table, reset, err)) {
        episodes->flags = NEW(FlagWatch, episodes->resets.column_count);
        episodes->identities = identities_of(table, by->count > 0);
        episodes_account_for(episodes, &episodes->groups);
        episodes_account_for(episodes, &episodes->resets);
        return true;
    }
    episodes_free(episodes);
    return false;
}

static bool check_run(Episodes *episodes, const Table *table, size_t row, bool first, Error *err) {
    Cell run = table->columns[episodes->run_column].cells[row];
    if (first) {
        episodes->first_run = run;
    }
    return cell_equal(run, episodes->first_run) ||
           FAIL(err,
                "row %zu starts another run; give --by run to keep the runs apart, or "
                "--reset run to start afresh at each",
                table_row_number(table, row));
}

static bool is_marked(Cell cell) {
    char buffer[NUMBER_TEXT_SIZE];
    return cell_is_label(cell) ? strcasecmp(cell_text(cell, buffer), "false") != 0
                               : cell_is_number(cell) && cell != 0;
}

/* `before` has the --reset columns in the group's previous row. One mark could be a block of one
 * trial, so it takes two. */
static bool check_flags(Episodes *episodes, const Table *table, size_t row, const Cell *before,
                        Error *err) {
    for (size_t i = 0; i < episodes->resets.column_count; i++) {
        FlagWatch *flag = &episodes->flags[i];
        const Column *column = &table->columns[episodes->resets.columns[i]];
        const Cell cell = column->cells[row];
        flag->is_ruled_out = flag->is_ruled_out || (is_marked(cell) && is_marked(before[i]));
        if (!flag->is_ruled_out && is_marked(before[i]) && ++flag->marks == 2) {
            return FAIL(
                err,
                "--reset starts afresh at every change, but %s marks single rows, such as the one "
                "before row %zu; give every row its block, with cumsum() or fill() in derive",
                column->name, table_row_number(table, row));
        }
    }
    return true;
}

bool episodes_step(Episodes *episodes, const Table *table, size_t row, EpisodeStep *step,
                   Error *err) {
    size_t known = groups_count(&episodes->groups);
    step->group = groups_of_row(&episodes->groups, table, row);
    step->fresh = step->group == known;
    if (!groups_check_count(&episodes->groups, err)) {
        return false;
    }
    if (episodes->resets.column_count > 0) {
        size_t reset = groups_of_row(&episodes->resets, table, row);
        RESERVE(episodes->latest_reset, episodes->capacity, step->group + 1);
        if (!step->fresh &&
            !check_flags(episodes, table, row,
                         groups_cells(&episodes->resets, episodes->latest_reset[step->group]),
                         err)) {
            return false;
        }
        step->fresh = step->fresh || episodes->latest_reset[step->group] != reset;
        episodes->latest_reset[step->group] = reset;
    }
    return (!episodes->guards_runs || check_run(episodes, table, row, step->fresh, err)) &&
           identities_check(&episodes->identities, table, row, step->group, step->fresh, err);
}

size_t episodes_extent(const Episodes *episodes, const Table *table, size_t row) {
    size_t most = table->row_count - row;
    for (size_t i = 0; i < episodes->resets.column_count; i++) {
        const Cell cell = table->columns[episodes->resets.columns[i]].cells[row];
        most = !episodes->flags[i].is_ruled_out && is_marked(cell) ? 1 : most;
    }
    if (identities_in_doubt(&episodes->identities)) {
        return 1;
    }
    if (episodes->guards_runs) {
        most = cells_repeats(table->columns[episodes->run_column].cells + row, most);
    }
    most = groups_extent(&episodes->groups, table, row, most);
    most = groups_extent(&episodes->resets, table, row, most);
    return identities_extent(&episodes->identities, table, row, most);
}

void episodes_free(Episodes *episodes) {
    groups_free(&episodes->groups);
    groups_free(&episodes->resets);
    free(episodes->latest_reset);
    free(episodes->flags);
    identities_free(&episodes->identities);
    *episodes = (Episodes){0};
}

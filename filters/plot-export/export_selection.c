#include "plot-export/export_selection.h"

#include "base/memory.h"
#include "cli/report.h"
#include "formats/capture.h"
#include "table/patterns.h"

/* The columns of a signal seen as a table. */
enum { TIME, CLOCK, FIRST_CHANNEL };

static bool is_picked(const ExportSelection *selection, size_t column) {
    for (size_t c = 0; c < selection->chosen.column_count; c++) {
        if (selection->picks[c] == column) {
            return true;
        }
    }
    return false;
}

static void pick(ExportSelection *selection, size_t column) {
    selection->picks[selection->chosen.column_count] = column;
    selection->chosen.columns[selection->chosen.column_count++] = selection->all.columns[column];
    if (selection->source && column >= FIRST_CHANNEL) {
        Signal *signal = &selection->signal;
        selection->channels[signal->channel_count] = column - FIRST_CHANNEL;
        signal->channels[signal->channel_count++] =
            selection->source->channels[column - FIRST_CHANNEL];
    }
}

static void start_signal(ExportSelection *selection, const Signal *source) {
    selection->source = source;
    selection->signal = signal_copy(source);
    selection->signal.channel_count = 0;
    selection->channels = NEW(size_t, source->channel_count);
    table_add_column(&selection->all, "time", "s");
    table_add_column(&selection->all, CLOCK_COLUMN, "");
    for (size_t c = 0; c < source->channel_count; c++) {
        table_add_column(&selection->all, source->channels[c].name, source->channels[c].unit);
    }
}

static bool pick_columns(ExportSelection *selection, const Names *wanted, Error *err) {
    const Table *all = &selection->all;
    OWNED_BY(names_free) Names list = {0};
    const Names *columns = &list;
    names_add_all(&list, wanted);
    patterns_expand(&list, all);
    selection->picks = NEW(size_t, all->column_count);
    selection->chosen.columns = NEW(Column, all->column_count);
    if (selection->source) {
        pick(selection, TIME);
    }
    for (size_t i = 0; i < columns->count; i++) {
        size_t column;
        if (!table_find(all, columns->items[i], &column, err)) {
            return false;
        }
        if (!is_picked(selection, column)) {
            pick(selection, column);
        }
    }
    size_t first = selection->source ? FIRST_CHANNEL : 0;
    for (size_t column = first; columns->count == 0 && column < all->column_count; column++) {
        pick(selection, column);
    }
    return true;
}

bool export_selection_start(ExportSelection *selection, const Frame *declaration,
                            const Names *columns, const char *where, Error *err) {
    if (declaration->signal) {
        start_signal(selection, declaration->signal);
    } else {
        table_add_layout_of(&selection->all, declaration->table);
    }
    selection->chosen.axis_count = selection->all.axis_count;
    selection->chosen.axes = selection->all.axes;
    return where_start(&selection->where, where, &(Names){0}, &selection->all, err) &&
           pick_columns(selection, columns, err);
}

void export_selection_free(ExportSelection *selection) {
    table_free(&selection->all);
    where_free(&selection->where);
    signal_free(&selection->signal);
    free(selection->picks);
    free(selection->chosen.columns);
    free(selection->channels);
    free(selection->values);
    free(selection->samples);
}

static bool choose_rows(ExportSelection *selection, Error *err) {
    Table *all = &selection->all;
    if (!where_select(&selection->where, all, err)) {
        return false;
    }
    selection->chosen.row_count = all->row_count;
    selection->chosen.absent = all->absent;
    for (size_t c = 0; c < selection->chosen.column_count; c++) {
        selection->chosen.columns[c].cells = all->columns[selection->picks[c]].cells;
        column_inherit_spellings(&selection->chosen.columns[c], &all->columns[selection->picks[c]]);
    }
    return true;
}

bool export_selection_take_rows(ExportSelection *selection, Inlet *inlet, Table *given,
                                Error *err) {
    table_drop_rows(&selection->all, selection->all.row_count);
    if (!inlet_rows(inlet, selection->where.cuts_axes ? given : &selection->all, err)) {
        return false;
    }
    if (selection->where.cuts_axes) {
        where_add_rows(&selection->where, given, &selection->all);
    }
    return choose_rows(selection, err);
}

static void tabulate(ExportSelection *selection, const Block *block) {
    const Signal *source = selection->source;
    Table *all = &selection->all;
    RESERVE(selection->values, selection->value_capacity, block->count * source->channel_count);
    block_values(block, source, selection->values);
    table_drop_rows(all, all->row_count);
    table_extend(all, block->count, all->column_count);
    for (size_t row = 0; row < block->count; row++) {
        all->columns[TIME].cells[row] = block_time(block, source, row);
        all->columns[CLOCK].cells[row] = (Cell)block->clock;
        for (size_t c = 0; c < source->channel_count; c++) {
            double value = selection->values[row * source->channel_count + c];

            all->columns[FIRST_CHANNEL + c].cells[row] = cell_of_number(value);
        }
    }
}

bool export_selection_take_block(ExportSelection *selection, const Block *block, bool as_rows,
                                 Error *err) {
    selection->clock_count += block->clock != selection->block.clock;
    bool second_clock = block->clock != selection->block.clock && selection->clock_count == 2;
    if (as_rows && second_clock && !is_picked(selection, CLOCK)) {
        WARN("time starts again on another clock; name " CLOCK_COLUMN " in --columns to see where");
    }
    selection->block = *block;
    selection->next_row = 0;
    if (!as_rows && !selection->where.condition) {
        return true;
    }
    tabulate(selection, block);
    return choose_rows(selection, err);
}

static const void *gather_channels(ExportSelection *selection, const char *rows, size_t count) {
    const Signal *signal = &selection->signal;
    RESERVE(selection->samples, selection->sample_capacity, count * signal_row_size(signal));
    samples_gather(rows, count, selection->source->channel_count, sample_size(signal->type),
                   selection->channels, signal->channel_count, selection->samples);
    return selection->samples;
}

static bool has_every_channel(const ExportSelection *selection) {
    for (size_t c = 0; c < selection->signal.channel_count; c++) {
        if (selection->channels[c] != c) {
            return false;
        }
    }
    return selection->signal.channel_count == selection->source->channel_count;
}

bool export_selection_next_run(ExportSelection *selection, Block *run) {
    const Block *block = &selection->block;
    const size_t *kept = selection->where.condition ? selection->all.kept : NULL;
    size_t total = selection->where.condition ? selection->all.row_count : block->count;
    size_t from = selection->next_row;
    if (from == total) {
        return false;
    }
    size_t count = kept ? 1 : total;
    while (kept && from + count < total && kept[from + count] == kept[from] + count) {
        count++;
    }
    selection->next_row += count;
    size_t first = kept ? kept[from] - selection->all.rows_before : 0;
    const char *rows = (const char *)block->samples + first * signal_row_size(selection->source);
    *run = *block;
    run->start += (int64_t)first;
    run->count = count;
    run->samples = has_every_channel(selection) ? rows : gather_channels(selection, rows, count);
    return true;
}

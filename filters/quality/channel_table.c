#include "quality/channel_table.h"

#include "base/memory.h"

void channel_table_add_columns(ChannelTable *self) {
    table_add_columns(&self->table,
                      "channel,role,unit,rate,seconds,mean,sd,min,max,flat,clipped,bad,"
                      "quality_status,amplitude,noise,bridged_to",
                      "");
    if (self->sets_aside) {
        table_add_column(&self->table, "set_aside", "");
    }
    if (self->timed) {
        table_add_column(&self->table, "time", "s");
        table_add_column(&self->table, CLOCK_COLUMN, "");
    }
}

void channel_table_add_rows(ChannelTable *self, const ChannelStatistics *statistics,
                            const Verdict *verdicts, const Signal *passed_on, int64_t clock,
                            double time) {
    const Signal *signal = statistics->signal;
    for (size_t c = 0; c < signal->channel_count; c++) {
        const Channel *channel = &signal->channels[c];
        Findings found = verdicts[c].found;
        Cell cells[] = {
            cell_label(channel->name),
            cell_label(channel->auxiliary ? "auxiliary" : "neural"),
            *channel->unit ? cell_label(channel->unit) : CELL_MISSING,
            signal->rate,
            (double)statistics->row_count / signal->rate,
            cell_of_number(found.mean),
            cell_of_number(found.sd),
            cell_of_number(found.min),
            cell_of_number(found.max),
            cell_of_number(found.flat),
            cell_of_number(found.clipped),
            cell_of_number(found.not_finite),
            cell_label(channel_status_name(verdicts[c].status)),
            cell_of_number(found.amplitude),
            cell_of_number(found.noise),
            verdicts[c].bridged_to ? cell_label(verdicts[c].bridged_to) : CELL_MISSING,
            passed_on->channels[c].auxiliary != channel->auxiliary,
            CELL_MISSING,
            CELL_MISSING,
        };
        Cell *when = cells + COUNT_OF(cells) - (self->sets_aside ? 2 : 3);
        when[0] = time;
        when[1] = (double)clock;
        table_add_row(&self->table, cells);
    }
}

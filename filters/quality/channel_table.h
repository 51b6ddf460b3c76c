/* The table that quality writes, with a row for each channel. */
#pragma once

#include "quality/verdicts.h"
#include "table/table.h"

typedef struct {
    bool timed;      /* it has `time` and `clock_id` */
    bool sets_aside; /* it has `set_aside` */
    Table table;
} ChannelTable;

void channel_table_add_columns(ChannelTable *self);
/* `passed_on` is the signal as it leaves. The statistics end at `time` on `clock`. */
void channel_table_add_rows(ChannelTable *self, const ChannelStatistics *statistics,
                            const Verdict *verdicts, const Signal *passed_on, int64_t clock,
                            double time);

#include "signal/transform_steps.h"

static struct {
    Transform *transform;
    SpanSpread *spread;
    const Signal *in;
    const Signal *out;
    int64_t taken;
    Block next;      /* to be written */
    BadSpanList bad; /* of the rows from there on */
} current;

void transform_use(Transform *transform, SpanSpread *spread, const Signal *in, Signal *out) {
    if (current.transform) {
        current.transform->free(current.transform);
    }
    current.transform = transform;
    current.spread = spread;
    current.in = in;
    current.out = out;
    out->type = transform ? transform->type : out->type;
}

void transform_mark(BadSpan span) {
    bad_spans_add(&current.bad, span);
}

int64_t transform_rows_taken(void) {
    return current.taken;
}

static void spread_bad_spans(const Block *block) {
    for (size_t i = 0; i < block->bad.count; i++) {
        BadSpan span = bad_span_within(block->bad.items[i], block->start, block_end(block));
        span.first += current.taken - block->start;
        span.end += current.taken - block->start;
        if (span.first < span.end && current.spread) {
            current.spread(span, &current.bad);
        } else {
            transform_mark(span);
        }
    }
}

static bool put_rows(Stage *stage, Rows rows, Error *err) {
    bad_spans_forget(&current.bad, current.next.start);
    Block block = current.next;
    block.count = rows.count;
    block.samples = rows.samples;
    block.bad = bad_spans_merged(&current.bad);
    current.next.start += (int64_t)rows.count;
    return rows.count == 0 || stage_put_block(stage, stage->signal, current.out, &block, err);
}

bool transform_flow(Stage *stage, const Block *block, Error *err) {
    if (current.taken == 0) {
        current.next = (Block){.clock = block->clock, .origin = block_time(block, current.in, 0)};
    }
    spread_bad_spans(block);
    current.taken += (int64_t)block->count;
    Rows rows = {block->samples, block->count};
    return put_rows(
        stage, current.transform ? current.transform->run(current.transform, rows) : rows, err);
}

bool transform_finish(Stage *stage, Error *err) {
    bool ok = true;
    for (Rows rows = {.count = 1}; ok && current.transform && rows.count > 0;) {
        rows = current.transform->finish(current.transform);
        ok = put_rows(stage, rows, err);
    }
    current.taken = 0;
    current.bad.count = 0;
    return ok;
}

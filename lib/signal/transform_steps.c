#include "signal/transform_steps.h"

#include "base/memory.h"
#include "dsp/cascade.h"
#include "dsp/grid.h"
#include "dsp/iir.h"
#include "signal/channels.h"

/* How far a backward pass has forgotten its start when its output is first used. */
static const double SETTLED = 1e-6;

static struct {
    Transform *transform;
    const Signal *in;
    const Signal *out;
    bool in_stretch;
    Block next; /* to be written */
} current;

void transform_use(Transform *transform, const Signal *in, Signal *out) {
    current.transform = transform;
    current.in = in;
    current.out = out;
    out->type = transform ? transform->type : out->type;
}

bool transform_use_sections(const Sections *sections, bool zero_phase, const Signal *in,
                            Signal *out, Error *err) {

    double lookahead = ceil(sections_settling(sections, SETTLED));
    size_t row_size = grid_width(out->channel_count) * sizeof(double);
    if (!signal_require_neural(out, err)) {
        return false;
    }
    if (!isfinite(lookahead)) {
        return FAIL(err, "the filter is too slow to be stable at %g Hz; downsample first",
                    out->rate);
    }
    if (zero_phase && !signal_check_held(out, 2 * lookahead, row_size, "downsample first", err)) {
        return false;
    }
    OWNED bool *bypass = NEW(bool, out->channel_count);
    for (size_t c = 0; c < out->channel_count; c++) {
        bypass[c] = out->channels[c].auxiliary;
        if (!bypass[c] && !sections_pass_offset(sections)) {
            out->channels[c].offset = 0;
        }
    }
    Layout layout = signal_layout(out);
    transform_use(zero_phase ? iir_new_zero_phase(layout, sections, bypass, (size_t)lookahead)
                             : iir_new(layout, sections, bypass),
                  in, out);
    return true;
}

static bool put_rows(Stage *stage, Rows rows, Error *err) {
    Block block = current.next;
    block.count = rows.count;
    block.samples = rows.samples;
    current.next.start += (int64_t)rows.count;
    return rows.count == 0 || stage_put_block(stage, stage->signal, current.out, &block, err);
}

bool transform_flow(Stage *stage, const Block *block, Error *err) {
    if (!current.in_stretch) {
        current.in_stretch = true;
        current.next = (Block){.clock = block->clock, .origin = block_time(block, current.in, 0)};
    }
    Rows rows = {block->samples, block->count};
    return put_rows(
        stage, current.transform ? current.transform->run(current.transform, rows) : rows, err);
}

bool transform_finish(Stage *stage, Error *err) {
    current.in_stretch = false;
    return !current.transform || put_rows(stage, current.transform->finish(current.transform), err);
}

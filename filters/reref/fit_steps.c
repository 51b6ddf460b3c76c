#include "reref/fit_steps.h"

#include "base/memory.h"
#include "reref/reference_fit.h"
#include "signal/block_queue.h"
#include "signal/transform_steps.h"

static const char TABLE_NAME[] = "reference_fits";
/* Fluorescence lies at least this many of its SDs above zero. After a high-pass it lies at zero. */
static const double LEAST_BRIGHTNESS = 1;

static struct {
    FitSettings settings;
    const Signal *in;
    const Signal *out;
    Transform *reference;
    const ReferenceRole *roles;
    Table fits;

    int64_t clock;
    ReferenceFit *fit; /* NULL unless the signal is waiting */
    double rows_wanted;
    BlockQueue waiting;
} current;

void fit_start(FitSettings settings, const Signal *in, Signal *out, Transform *reference,
               const ReferenceRole *roles) {
    current.settings = settings;
    current.in = in;
    current.out = out;
    current.reference = reference;
    current.roles = roles;
    current.clock = -1;
    table_add_columns(&current.fits, CLOCK_COLUMN ",channel,slope,intercept,r,seconds", "");
    for (size_t c = 0; settings.relative && c < out->channel_count; c++) {
        out->channels[c].unit = roles[c].takes ? intern("%") : out->channels[c].unit;
    }
}

static bool pass_gap(Stage *stage, const char *reason, Error *err) {
    Frame gap = {.kind = FRAME_GAP, .stream = stage->signal, .signal = current.out, .text = reason};
    return transform_finish(stage, err) && stage_put(stage, &gap, err);
}

static bool add_fit(size_t channel, ReferenceScale *scale, Error *err) {
    const char *name = current.in->channels[channel].name;
    LineFit line = reference_fit_line(current.fit, channel);
    if (current.settings.relative && line.y_mean < LEAST_BRIGHTNESS * sqrt(line.yy / line.weight)) {
        return FAIL(err,
                    "--dff divides by the brightness of %s, which is not well above zero; put "
                    "bandpass --low after reref",
                    name);
    }
    *scale = (ReferenceScale){line_fit_slope(&line), line_fit_at(&line, 0)};
    const Cell cells[] = {
        (double)current.clock,
        cell_label(name),
        line.xx > 0 ? scale->slope : CELL_MISSING,
        cell_of_number(scale->intercept),
        cell_of_number(line.xy / sqrt(line.xx * line.yy)),
        line.weight / current.in->rate,
    };
    table_add_row(&current.fits, cells);
    return true;
}

/* Fits what has been waiting, and lets it go. */
static bool release(Stage *stage, Error *err) {
    if (!current.fit) {
        return true;
    }
    OWNED ReferenceScale *scales = NEW(ReferenceScale, current.in->channel_count);
    for (size_t c = 0; c < current.in->channel_count; c++) {
        if (current.roles[c].takes && !add_fit(c, &scales[c], err)) {
            return false;
        }
    }
    reference_fit_free(current.fit);
    current.fit = NULL;
    reference_set_scales(current.reference, scales, current.settings.relative);
    return stage_move_rows(stage, stage_prefixed(stage, TABLE_NAME), &current.fits, err) &&
           block_queue_drain(&current.waiting, (QueueReader){transform_flow, pass_gap}, stage, err);
}

bool fit_flow(Stage *stage, const Block *block, Error *err) {
    if (block->clock != current.clock) {
        if (!release(stage, err)) {
            return false;
        }
        current.clock = block->clock;
        current.fit = reference_fit_new(current.in, current.reference, current.roles);
        current.rows_wanted = ceil(current.settings.seconds * current.in->rate);
    }
    if (!current.fit) {
        return transform_flow(stage, block, err);
    }
    Block wanted = *block;
    wanted.count = (size_t)fmin((double)block->count, current.rows_wanted);
    reference_fit_add(current.fit, &wanted);
    current.rows_wanted -= (double)wanted.count;
    return block_queue_add(&current.waiting, block, current.in, err) &&
           (current.rows_wanted > 0 || release(stage, err));
}

bool fit_finish_stretch(Stage *stage, Error *err) {
    if (!stage->gap) {
        return true;
    }
    return current.fit ? block_queue_add_gap(&current.waiting, stage->gap, err)
                       : pass_gap(stage, stage->gap, err);
}

bool fit_drain(Stage *stage, Error *err) {
    return release(stage, err) &&
           stage_move_rows(stage, stage_prefixed(stage, TABLE_NAME), &current.fits, err);
}

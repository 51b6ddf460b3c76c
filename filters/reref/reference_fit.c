#include "reref/reference_fit.h"

#include "base/memory.h"
#include "dsp/grid.h"
#include "reref/roles.h"

#include <float.h>

/* Of four channels, about their first point. */
typedef struct {
    Doubles first_x;
    Doubles first_y;
    Doubles count;
    Doubles x;
    Doubles y;
    Doubles xx;
    Doubles xy;
    Doubles yy;
} Sums;

struct ReferenceFit {
    const Signal *signal;
    Transform *reference;
    const ReferenceRole *roles;
    size_t width;
    Sums *with_unsettled;
    Sums *settled;
    double row_count;
};

ReferenceFit *reference_fit_new(const Signal *signal, Transform *reference,
                                const ReferenceRole *roles) {
    size_t width = grid_width(signal->channel_count);
    ReferenceFit *self = NEW(ReferenceFit, 1);
    *self = (ReferenceFit){signal,
                           reference,
                           roles,
                           width,
                           NEW_ALIGNED(Sums, width / DOUBLE_LANES),
                           NEW_ALIGNED(Sums, width / DOUBLE_LANES)};
    return self;
}

void reference_fit_free(ReferenceFit *fit) {
    free(fit->with_unsettled);
    free(fit->settled);
    free(fit);
}

VECTORISED static void add_rows(Sums *all, size_t width, ReferencedRows rows) {
    for (size_t c = 0; c < width; c += DOUBLE_LANES, all++) {
        Sums sums = *all;
        for (size_t i = 0; i < rows.count; i++) {
            Doubles x = doubles_of(rows.references[i]);
            Doubles y = *(const Doubles *)(rows.grid + i * width + c);
            Longs usable = doubles_magnitude(x) + doubles_magnitude(y) <= FLT_MAX;
            sums.first_x = doubles_select(sums.count > 0, sums.first_x, x);
            sums.first_y = doubles_select(sums.count > 0, sums.first_y, y);
            x = (Doubles)(usable & (Longs)(x - sums.first_x));
            y = (Doubles)(usable & (Longs)(y - sums.first_y));
            sums.count += (Doubles)(usable & (Longs)doubles_of(1));
            sums.x += x;
            sums.y += y;
            sums.xx += x * x;
            sums.xy += x * y;
            sums.yy += y * y;
        }
        *all = sums;
    }
}

/* Blanks either the unsettled spans or the others. The rows are those from `first` on. */
static void blank(const ReferenceFit *self, BadSpans spans, bool unsettled, ReferencedRows rows,
                  int64_t first) {
    for (size_t i = 0; i < spans.count; i++) {
        BadSpan span = bad_span_within(roles_spread(self->roles, spans.items[i]), first,
                                       first + (int64_t)rows.count);
        bool every = span.channel == EVERY_CHANNEL;
        size_t from = every ? 0 : (size_t)span.channel;
        size_t to = every ? self->width : from + 1;
        for (int64_t row = span.first;
             (span.reason == BAD_UNSETTLED) == unsettled && row < span.end; row++) {
            for (size_t c = from; c < to; c++) {
                rows.grid[(size_t)(row - first) * self->width + c] = NAN;
            }
        }
    }
}

void reference_fit_add(ReferenceFit *fit, const Block *block) {
    Rows all = {block->samples, block->count};
    Layout layout = {fit->signal->type, fit->signal->channel_count};
    for (size_t done = 0; done < all.count;) {
        ReferencedRows rows =
            reference_measure(fit->reference, rows_part(all, layout, done, all.count));
        int64_t first = block->start + (int64_t)done;
        blank(fit, block->bad, false, rows, first);
        add_rows(fit->with_unsettled, fit->width, rows);
        blank(fit, block->bad, true, rows, first);
        add_rows(fit->settled, fit->width, rows);
        done += rows.count;
        fit->row_count += (double)rows.count;
    }
}

LineFit reference_fit_line(const ReferenceFit *fit, size_t channel) {
    const Sums *sums = &fit->settled[channel / DOUBLE_LANES];
    const Sums *more = &fit->with_unsettled[channel / DOUBLE_LANES];
    size_t i = channel % DOUBLE_LANES;
    if (more->count[i] == fit->row_count || 2 * sums->count[i] < more->count[i]) {
        sums = more;
    }
    double count = sums->count[i];
    return (LineFit){
        .count = (size_t)count,
        .weight = count,
        .x_mean = sums->first_x[i] + sums->x[i] / count,
        .y_mean = sums->first_y[i] + sums->y[i] / count,
        .xx = sums->xx[i] - sums->x[i] * sums->x[i] / count,
        .xy = sums->xy[i] - sums->x[i] * sums->y[i] / count,
        .yy = sums->yy[i] - sums->y[i] * sums->y[i] / count,
    };
}

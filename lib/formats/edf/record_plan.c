#include "formats/edf/record_plan.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>

enum { ADVISED_RECORD_BYTES = 61440, MOST_RECORD_ROWS = 1 << 18, SAMPLED_ROWS = 512 };
#define LARGEST_PHYSICAL 9999998.0
#define RATE_TOLERANCE 1e-10

int edf_decimals(double number) {
    int whole_digits = (int)log10(fmax(fabs(number), 1)) + 1;
    int room = EDF_NUMBER_WIDTH - (number < 0) - whole_digits - 1;
    return room > 0 ? room : 0;
}

static double fitted(double number, double (*rounding)(double)) {
    double power = pow(10, edf_decimals(number));
    return rounding(number * power) / power;
}

/* What is known of each channel's values. */
typedef struct {
    Interval *ranges;
    size_t spacing; /* one row in this many is sampled */
    size_t count;   /* of those so far */
    double *sample; /* SAMPLED_ROWS for each channel */
} Extremes;

/* The place within each stride moves by the golden ratio, so that no rhythm keeps step with it. */
static void sample_rows(Extremes *extremes, const Replay *part) {
    const size_t channels = part->signal->channel_count;
    for (; extremes->count < SAMPLED_ROWS; extremes->count++) {
        const double turn = fmod((double)extremes->count * 0.6180339887498949, 1);
        const size_t row = extremes->count * extremes->spacing +
                           (size_t)(turn * (double)extremes->spacing) - part->rows_before;
        if (row >= part->block.count) {
            return;
        }
        for (size_t c = 0; c < channels; c++) {
            extremes->sample[c * SAMPLED_ROWS + extremes->count] = part->values[row * channels + c];
        }
    }
}

static bool widen_ranges(void *context, const Replay *part, Error *err) {
    Interval *ranges = ((Extremes *)context)->ranges;
    sample_rows(context, part);
    size_t channels = part->signal->channel_count;
    for (size_t row = 0; row < part->block.count; row++) {
        for (size_t c = 0; c < channels; c++) {
            double value = part->values[row * channels + c];
            if (!(fabs(value) <= LARGEST_PHYSICAL)) {
                return FAIL(err, "EDF cannot hold the value %g of %s at %g s; write NWB instead",
                            value, part->signal->channels[c].name, part->times[row]);
            }
            ranges[c].from = value < ranges[c].from ? value : ranges[c].from;
            ranges[c].to = value > ranges[c].to ? value : ranges[c].to;
        }
    }
    return true;
}

/* From the end of the 16-bit range toward `limit`, the first integer whose value can be written. */
static bool find_exact_end(const Channel *channel, int end, double limit, double *digital,
                           double *physical) {
    int step = end < 0 ? 1 : -1;
    for (int stored = end; (limit - stored) * step >= 0 && abs(stored) <= -INT16_MIN;
         stored += step) {
        double value = stored * channel->gain + channel->offset;
        *digital = stored;
        *physical = fitted(value, round);
        if (fabs(value) <= LARGEST_PHYSICAL &&
            fabs(*physical - value) <= 1e-9 * fabs(channel->gain)) {
            return true;
        }
    }
    return false;
}

static EdfScale scale_for(const Channel *channel, bool integers, Interval range) {
    double from = round((range.from - channel->offset) / channel->gain);
    double to = round((range.to - channel->offset) / channel->gain);
    EdfScale scale = {.exact = true};
    if (integers &&
        find_exact_end(channel, INT16_MIN, fmin(from, to), &scale.digital_min,
                       &scale.physical_min) &&
        find_exact_end(channel, INT16_MAX, fmax(from, to), &scale.digital_max,
                       &scale.physical_max) &&
        scale.physical_min != scale.physical_max) {
        return scale;
    }
    double top = range.to > range.from ? range.to : range.from + 1;
    return (EdfScale){INT16_MIN, INT16_MAX, fitted(range.from, floor), fitted(top, ceil), false};
}

double edf_step(EdfScale scale) {
    return (scale.physical_max - scale.physical_min) / (scale.digital_max - scale.digital_min);
}

/* The middle nine tenths of the values must span 32 steps, which keeps the error of rounding under
 * 3% of the standard deviation of a normal signal. */
static bool check_resolution(const Channel *channel, EdfScale scale, double *sample, size_t count,
                             Error *err) {
    enum { ONE_IN = 20, LEAST_STEPS = 32 };
    if (scale.exact || channel->auxiliary || count == 0) {
        return true;
    }
    qsort(sample, count, sizeof *sample, compare_doubles);
    const double spread = sample[count - 1 - count / ONE_IN] - sample[count / ONE_IN];
    return spread == 0 || spread >= LEAST_STEPS * edf_step(scale) ||
           FAIL(err,
                "EDF's 16 bits would round away %s, which mostly spans %.2g %s but reaches from %g "
                "to %g; "
                "leave out that part or channel, or write NWB",
                channel->name, spread, channel->unit, scale.physical_min, scale.physical_max);
}

bool edf_plan_scales(const Capture *capture, EdfScale *scales, Error *err) {
    const Signal *signal = capture->signal;
    OWNED Interval *ranges = NEW(Interval, signal->channel_count);
    for (size_t c = 0; c < signal->channel_count; c++) {
        ranges[c] = (Interval){INFINITY, -INFINITY};
    }
    OWNED double *sample = NEW(double, signal->channel_count *SAMPLED_ROWS);
    Extremes extremes = {ranges, divide_up(capture->row_count, SAMPLED_ROWS), 0, sample};
    if (!capture_replay(capture, 1, widen_ranges, &extremes, err)) {
        return false;
    }
    bool integers = signal->type == SAMPLE_INT16 || signal->type == SAMPLE_INT32;
    for (size_t c = 0; c < signal->channel_count; c++) {
        scales[c] = scale_for(&signal->channels[c], integers, ranges[c]);
        if (!check_resolution(&signal->channels[c], scales[c], sample + c * SAMPLED_ROWS,
                              extremes.count, err)) {
            return false;
        }
    }
    return true;
}

static size_t common_divisor(size_t a, size_t b) {
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Lower is better: first the true rate, then no filling out, then the advised size. */
static double record_cost(const Signal *signal, EdfRecord record, size_t divisor) {
    double rows = (double)record.rows;
    double error = fabs(rows / record.seconds / signal->rate - 1);
    double advised = fmin(signal->rate, ADVISED_RECORD_BYTES / 2.0 / (double)signal->channel_count);
    double misfit = rows <= advised ? 1 - rows / advised : 2 - advised / rows;
    return (error > RATE_TOLERANCE ? 8 + error : divisor % record.rows > 0 ? 4 + misfit : misfit);
}

EdfRecord edf_plan_record(const Capture *capture) {
    const Signal *signal = capture->signal;
    size_t divisor = 0;
    for (size_t s = 0; s < capture->stretch_count; s++) {
        divisor = common_divisor(capture->stretches[s].count, divisor);
    }
    EdfRecord best = {1, 1};
    double least_cost = INFINITY;
    size_t most = (size_t)fmin(fmax(2 * signal->rate, 1000), MOST_RECORD_ROWS);
    for (size_t rows = 1; rows <= most; rows++) {
        EdfRecord record = {rows, fitted((double)rows / signal->rate, round)};
        double cost = record_cost(signal, record, divisor);
        best = cost < least_cost ? record : best;
        least_cost = fmin(cost, least_cost);
    }
    return best;
}

#include "unit.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "downsample/antialias.h"
#include "downsample/downsampler.h"
#include "dsp/iir.h"
#include "dsp/lane_fourier.h"
#include "reref/reference.h"

#include <gsl/gsl_rng.h>
#include <string.h>

enum { ROWS = 3000, CASES = 120, MOST_CHANNELS = 40 };

static void butterworth_gain_has_its_closed_form(void **state) {
    (void)state;
    const Interval band = {0.01, 0.2};
    double low = tan(M_PI * band.from);
    double high = tan(M_PI * band.to);
    for (int order = 1; order <= 16; order++) {
        Sections pass = {0};
        Sections stop = {0};
        butterworth_add_pass(&pass, order, band);
        butterworth_add_stop(&stop, order, band);
        for (int i = 1; i < 100; i++) {
            double warped = tan(M_PI * i / 200);
            double distance = (warped * warped - low * high) / (warped * (high - low));
            double passed = 1 / (1 + pow(distance, 2 * order));
            assert_near(pow(cabs(sections_response(&pass, i / 200.0)), 2), passed, 1e-9);
            assert_near(pow(cabs(sections_response(&stop, i / 200.0)), 2), 1 - passed, 1e-9);
        }
        free(pass.items);
        free(stop.items);
    }
}

/* Of the whole cascade, at a frequency in units of the new rate, for an output at `fraction`. */
static double complex antialias_response(const Antialias *filter, double frequency,
                                         double fraction) {
    OWNED float *scratch = NEW(float, filter->tap_count);
    const float *taps = antialias_taps(filter, fraction, scratch);
    double complex sum = 0;
    for (size_t k = 0; k < filter->tap_count; k++) {
        double distance = (double)k - (double)filter->lead - fraction;
        sum += taps[k] * cexp(2 * M_PI * I * frequency * distance / filter->step);
    }
    return filter->comb.factor > 1 ? sum * comb_gain(filter->comb, frequency / filter->step) : sum;
}

static void assert_meets_its_promise(double ratio) {
    Antialias filter = antialias_design(ratio);
    double fraction = filter.phase_count > 0 ? 0.37 : 0;
    assert_true((double)(filter.lead + (filter.comb.factor > 1 ? 2U : 0U)) / filter.step <= 15);
    for (int hundredths = -40; hundredths <= 40; hundredths++) {
        double offset = hundredths / 100.0;
        assert_near(cabs(antialias_response(&filter, offset, fraction) - 1), 0, 1e-3);
        for (int fold = 1; fold + offset <= fmin(ratio / 2, 20); fold++) {
            assert_near(cabs(antialias_response(&filter, fold + offset, fraction)), 0, 1e-4);
        }
    }
    free(filter.taps);
}

static void every_ratio_is_flat_and_free_of_aliases(void **state) {
    (void)state;
    for (int whole = 2; whole <= 100; whole++) {
        assert_meets_its_promise(whole);
    }
    for (int i = 0; i <= 120; i++) {
        assert_meets_its_promise(0.999 * pow(1.1, i));
    }
}

static void the_steepest_fall_keeps_a_tone(void **state) {
    (void)state;
    enum { RATIO = 100000, OUTPUTS = 40 };
    OWNED double *samples = NEW(double, (size_t)RATIO *OUTPUTS);
    for (size_t i = 0; i < (size_t)RATIO * OUTPUTS; i++) {
        samples[i] = sin(2.0 * (double)i / RATIO) + sin(17.0 * (double)i / RATIO);
    }
    Transform *transform = downsampler_new((Layout){SAMPLE_FLOAT64, 1}, RATIO);
    Rows rows = transform->run(transform, (Rows){samples, (size_t)RATIO * OUTPUTS});
    assert_true(rows.count >= OUTPUTS - 15);
    for (size_t m = 15; m < rows.count; m++) {
        assert_near(((const double *)rows.samples)[m], sin(2.0 * (double)m), 1e-3);
    }
    transform->free(transform);
}

static Transform *random_transform(gsl_rng *random, Layout layout) {
    unsigned long kind = gsl_rng_uniform_int(random, 6);
    if (kind < 3) {
        double ratio = pow(60, gsl_rng_uniform(random));
        return downsampler_new(layout, kind == 0 ? ceil(ratio) : ratio);
    }
    if (kind == 3) {
        ReferenceRole roles[MOST_CHANNELS];
        for (size_t c = 0; c < layout.channel_count; c++) {
            roles[c] = (ReferenceRole){0.25, 3, c % 3 == 0, c != 1};
        }
        return reference_new(layout, roles, REFERENCE_MEDIAN);
    }
    OWNED_BY(sections_free) Sections sections = {0};
    butterworth_add_pass(&sections, 3, (Interval){0.05, 0.3});
    return kind == 4 ? iir_new(layout, &sections, NULL)
                     : iir_new_zero_phase(layout, &sections, NULL, 211);
}

/* Each piece has an odd address and ends with its allocation, for the sanitizers to watch. */
static Buffer run_in_pieces(Transform *transform, Layout layout, Rows rows, size_t longest,
                            gsl_rng *random) {
    size_t row_size = layout_row_size((Layout){transform->type, layout.channel_count});
    Buffer output = {0};
    for (size_t first = 0; first < rows.count;) {
        Rows piece = rows_part(rows, layout, first, gsl_rng_uniform_int(random, longest + 1));
        size_t size = piece.count * layout_row_size(layout);
        OWNED char *copy = NEW(char, size + 1);
        memcpy(copy + 1, piece.samples, size);
        Rows made = transform->run(transform, (Rows){copy + 1, piece.count});
        buffer_add(&output, made.samples, made.count * row_size);
        first += piece.count;
    }
    for (Rows rest; (rest = transform->finish(transform)).count > 0;) {
        buffer_add(&output, rest.samples, rest.count * row_size);
    }
    return output;
}

static void transforms_ignore_how_a_stretch_is_cut(void **state) {
    (void)state;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    size_t size = (size_t)ROWS * MOST_CHANNELS * sizeof(double);
    OWNED unsigned char *bytes = NEW(unsigned char, size);
    for (size_t i = 0; i < size; i++) {
        /* As floating types, these bytes are finite and below 2. */
        bytes[i] = (unsigned char)(i % 4 == 3 ? 0x3f : gsl_rng_get(random));
    }
    for (int i = 0; i < CASES; i++) {
        size_t most = i % 8 < 4 ? MOST_CHANNELS : 4; /* few channels take a path of their own */
        Layout layout = {(SampleType)(i % 4), 1 + gsl_rng_uniform_int(random, most)};
        Rows rows = {bytes, 1 + gsl_rng_uniform_int(random, ROWS)};
        Transform *transform = random_transform(random, layout);
        Buffer coarse = run_in_pieces(transform, layout, rows, ROWS, random);
        Buffer fine = run_in_pieces(transform, layout, rows, 9, random);
        assert_true(coarse.size > 0);
        assert_int_equal(fine.size, coarse.size);
        assert_memory_equal(fine.bytes, coarse.bytes, coarse.size);
        buffer_free(&coarse);
        buffer_free(&fine);
        transform->free(transform);
    }
    gsl_rng_free(random);
}

static void lanes_are_transformed_as_the_sum_defines(void **state) {
    (void)state;
    for (size_t least = 1; least < 700;) {
        LaneFourier fourier = lane_fourier_new(least);
        size_t size = fourier.size;
        assert_true(size >= least);
        OWNED Complexes *values = NEW(Complexes, size);
        for (size_t bin = 0; bin < size; bin++) {
            values[fourier.places[bin]].real[bin % FLOAT_LANES] = (float)(bin % 5);
            values[fourier.places[bin]].imaginary[bin % FLOAT_LANES] = 1;
        }
        lane_fourier_run(&fourier, values);
        for (size_t time = 0; time < size; time++) {
            size_t lane = time * 5 / 3 % FLOAT_LANES;
            double complex sum = 0;
            for (size_t bin = lane; bin < size; bin += FLOAT_LANES) {
                sum += ((double)(bin % 5) + I) *
                       cexp(2 * M_PI * I * (double)(bin * time) / (double)size);
            }
            assert_near(values[time].real[lane], creal(sum), 1e-4);
            assert_near(values[time].imaginary[lane], cimag(sum), 1e-4);
        }
        lane_fourier_free(&fourier);
        least = size + 1;
    }
}

static void phases_are_those_of_the_c_library(void **state) {
    (void)state;
    for (int x = -40; x <= 40; x++) {
        for (int y = -40; y <= 40; y++) {
            Complexes z = {{(float)x}, {(float)y}};
            assert_near(complexes_phase(z)[0], atan2(y, x), 1e-6);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(butterworth_gain_has_its_closed_form),
        cmocka_unit_test(every_ratio_is_flat_and_free_of_aliases),
        cmocka_unit_test(lanes_are_transformed_as_the_sum_defines),
        cmocka_unit_test(phases_are_those_of_the_c_library),
        cmocka_unit_test(the_steepest_fall_keeps_a_tone),
        cmocka_unit_test(transforms_ignore_how_a_stretch_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "dsp/butterworth.h"

#include "base/memory.h"

#include <math.h>

/* A section's two zeros, and the frequency at which its gain is one. */
typedef struct {
    double complex zeros[2];
    double unity;
} Shape;

void sections_free(Sections *sections) {
    free(sections->items);
}

static double complex section_response(Section section, double frequency) {
    double complex delay = cexp(-2 * M_PI * I * frequency);
    return (section.b0 + delay * (section.b1 + delay * section.b2)) /
           (1 + delay * (section.a1 + delay * section.a2));
}

double complex sections_response(const Sections *sections, double frequency) {
    double complex response = 1;
    for (size_t i = 0; i < sections->count; i++) {
        response *= section_response(sections->items[i], frequency);
    }
    return response;
}

double sections_settling(const Sections *sections, double remainder) {
    double slowest = 0;
    for (size_t i = 0; i < sections->count; i++) {
        Section section = sections->items[i];
        double complex root = csqrt(section.a1 * section.a1 - 4 * section.a2);
        slowest = fmax(slowest, cabs(fabs(section.a1) + root) / 2);
    }
    return slowest < 1 ? 2 * (double)sections->count + log(remainder) / log(slowest) : INFINITY;
}

static double warp(double frequency) {
    return tan(M_PI * frequency);
}

static double complex bilinear(double complex s) {
    return (1 + s) / (1 - s);
}

static void add_section(Sections *sections, Shape shape, double complex p, double complex q) {
    Section section = {1, -creal(shape.zeros[0] + shape.zeros[1]),
                       creal(shape.zeros[0] * shape.zeros[1]), -creal(p + q), creal(p * q)};
    double gain = cabs(section_response(section, shape.unity));
    section.b0 /= gain;
    section.b1 /= gain;
    section.b2 /= gain;
    RESIZE(sections->items, sections->count + 1);
    sections->items[sections->count++] = section;
}

static void add_conjugates(Sections *sections, Shape shape, double complex s) {
    add_section(sections, shape, bilinear(s), conj(bilinear(s)));
}

/* The prototype's poles lie on the unit circle, so a high-pass has those of a low-pass, and a
 * band-stop those of a band-pass. This is pole k of those above the real axis. */
static double complex prototype_pole(int order, int k) {
    return cexp(I * M_PI * (order + 2 * k + 1) / (2 * order));
}

static void add_one_edge(Sections *sections, int order, double edge, Shape shape) {
    for (int k = 0; k < order / 2; k++) {
        add_conjugates(sections, shape, warp(edge) * prototype_pole(order, k));
    }
    if (order % 2) {
        shape.zeros[1] = 0;
        add_section(sections, shape, bilinear(-warp(edge)), 0);
    }
}

static void add_two_edges(Sections *sections, int order, Interval band, Shape shape) {
    double half_width = (warp(band.to) - warp(band.from)) / 2;
    double centre_squared = warp(band.from) * warp(band.to);
    for (int k = 0; k < order / 2; k++) {
        double complex pole = half_width * prototype_pole(order, k);
        double complex root = csqrt(pole * pole - centre_squared);
        add_conjugates(sections, shape, pole + root);
        add_conjugates(sections, shape, pole - root);
    }
    if (order % 2) {
        double complex root = csqrt(half_width * half_width - centre_squared);
        add_section(sections, shape, bilinear(root - half_width), bilinear(-root - half_width));
    }
}

static double centre_of(Interval band) {
    return atan(sqrt(warp(band.from) * warp(band.to))) / M_PI;
}

void butterworth_add_pass(Sections *sections, int order, Interval band) {
    if (band.from <= 0) {
        add_one_edge(sections, order, band.to, (Shape){{-1, -1}, 0});
    } else if (band.to >= 0.5) {
        add_one_edge(sections, order, band.from, (Shape){{1, 1}, 0.5});
    } else {
        add_two_edges(sections, order, band, (Shape){{1, -1}, centre_of(band)});
    }
}

void butterworth_add_stop(Sections *sections, int order, Interval band) {
    double complex zero = cexp(2 * M_PI * I * centre_of(band));
    add_two_edges(sections, order, band, (Shape){{zero, conj(zero)}, 0});
}

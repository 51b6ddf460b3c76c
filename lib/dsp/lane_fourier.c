/* Decimation in time, in place: one pass for the size's odd factor, one of radix 2 if need be, and
 * the rest of radix 4. */

#include "dsp/lane_fourier.h"

#include "base/memory.h"

#include <math.h>

enum { LEAST_POWER = 8, MOST_ODD = 7 };

/* The radix of the pass that joins transforms of `length` points. */
static size_t radix_after(size_t length, size_t size) {
    size_t twos = (size_t)__builtin_ctzll(size / length);
    size_t odd = size / length >> twos;
    if (odd > 1) {
        return odd;
    }
    return twos % 2 ? 2 : 4;
}

static size_t round_size(size_t least) {
    size_t power = LEAST_POWER;
    while (MOST_ODD * power < least) {
        power *= 2;
    }
    size_t factor = (least + power - 1) / power;
    return (factor < 4 ? 4 : factor) * power;
}

static float complex turn(size_t part, size_t whole) {
    return (float complex)cexp(2 * M_PI * I * (double)part / (double)whole);
}

LaneFourier lane_fourier_new(size_t least) {
    size_t size = round_size(least);
    LaneFourier fourier = {size, NEW(uint32_t, size), NEW(float complex, size + MOST_ODD)};
    float complex *twiddle = fourier.twiddles;
    for (size_t length = 1, radix; length < size; length *= radix) {
        radix = radix_after(length, size);
        for (size_t bin = 0; bin < size; bin++) {
            fourier.places[bin] += (uint32_t)(bin / (size / length / radix) % radix * length);
        }
        for (size_t k = 0; k < length; k++) {
            for (size_t r = 1; r < radix; r++) {
                *twiddle++ = radix % 2 ? turn(r, radix) : turn(r * k, radix * length);
            }
        }
    }
    return fourier;
}

void lane_fourier_free(LaneFourier *fourier) {
    free(fourier->places);
    free(fourier->twiddles);
}

VECTOR_INLINE Complexes plus(Complexes a, Complexes b) {
    return (Complexes){a.real + b.real, a.imaginary + b.imaginary};
}

VECTOR_INLINE Complexes minus(Complexes a, Complexes b) {
    return (Complexes){a.real - b.real, a.imaginary - b.imaginary};
}

VECTOR_INLINE Complexes times_i(Complexes a) {
    return (Complexes){-a.imaginary, a.real};
}

VECTOR_INLINE Complexes scaled(Complexes a, float factor) {
    return (Complexes){factor * a.real, factor * a.imaginary};
}

VECTOR_INLINE Complexes times(Complexes a, float complex factor) {
    return plus(scaled(a, crealf(factor)), times_i(scaled(a, cimagf(factor))));
}

/* Member by member, or GCC would copy it in halves of vectors. */
VECTOR_INLINE void store(Complexes *to, Complexes value) {
    to->real = value.real;
    to->imaginary = value.imaginary;
}

/* Points r and radix - r share their cosines and sines. `roots` start from the first. */
VECTOR_INLINE void odd_pass(size_t radix, Complexes *x, size_t size, const float complex *roots) {
    for (const Complexes *end = x + size; x < end; x += radix) {
        Complexes sums[MOST_ODD / 2];
        Complexes differences[MOST_ODD / 2];
        Complexes first = x[0];
        Complexes total = first;
#pragma GCC unroll 3
        for (size_t r = 1; 2 * r < radix; r++) {
            sums[r - 1] = plus(x[r], x[radix - r]);
            differences[r - 1] = minus(x[r], x[radix - r]);
            total = plus(total, sums[r - 1]);
        }
        store(x, total);
#pragma GCC unroll 3
        for (size_t k = 1; 2 * k < radix; k++) {
            Complexes even = plus(first, scaled(sums[0], crealf(roots[k - 1])));
            Complexes odd = scaled(differences[0], cimagf(roots[k - 1]));
#pragma GCC unroll 2
            for (size_t r = 2; 2 * r < radix; r++) {
                float complex root = roots[r * k % radix - 1];
                even = plus(even, scaled(sums[r - 1], crealf(root)));
                odd = plus(odd, scaled(differences[r - 1], cimagf(root)));
            }
            store(x + k, plus(even, times_i(odd)));
            store(x + radix - k, minus(even, times_i(odd)));
        }
    }
}

VECTOR_INLINE void butterfly(size_t radix, Complexes *x, size_t length,
                             const float complex *twiddles) {
    Complexes a = x[0];
    Complexes b = times(x[length], twiddles[0]);
    if (radix == 2) {
        store(x, plus(a, b));
        store(x + length, minus(a, b));
        return;
    }
    Complexes c = times(x[2 * length], twiddles[1]);
    Complexes d = times(x[3 * length], twiddles[2]);
    store(x, plus(plus(a, c), plus(b, d)));
    store(x + length, plus(minus(a, c), times_i(minus(b, d))));
    store(x + 2 * length, minus(plus(a, c), plus(b, d)));
    store(x + 3 * length, minus(minus(a, c), times_i(minus(b, d))));
}

VECTOR_INLINE void even_pass(size_t radix, Complexes *x, size_t size, size_t length,
                             const float complex *twiddles) {
    for (size_t k = 0; k < length; k++, twiddles += radix - 1) {
        const float complex own[] = {twiddles[0], twiddles[1], twiddles[2]};
        for (size_t at = k; at < size; at += radix * length) {
            butterfly(radix, x + at, length, own);
        }
    }
}

WIDELY_VECTORISED void lane_fourier_run(const LaneFourier *fourier, Complexes *values) {
    size_t size = fourier->size;
    const float complex *twiddles = fourier->twiddles;
    for (size_t length = 1, radix; length < size; length *= radix) {
        radix = radix_after(length, size);
        switch (radix) {
        case 2:
            even_pass(2, values, size, length, twiddles);
            break;
        case 3:
            odd_pass(3, values, size, twiddles);
            break;
        case 4:
            even_pass(4, values, size, length, twiddles);
            break;
        case 5:
            odd_pass(5, values, size, twiddles);
            break;
        default:
            odd_pass(MOST_ODD, values, size, twiddles);
        }
        twiddles += (radix - 1) * length;
    }
}

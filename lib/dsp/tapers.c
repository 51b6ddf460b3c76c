#include "dsp/tapers.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

enum { BISECTIONS = 56, ITERATIONS = 3 };
static const double LEAST_CONCENTRATION = 0.9;

static void normalise(double *values, size_t size) {
    double energy = 0;
    for (size_t i = 0; i < size; i++) {
        energy += values[i] * values[i];
    }
    for (size_t i = 0; i < size; i++) {
        values[i] /= sqrt(energy);
    }
}

Tapers tapers_hann(size_t size) {
    double *values = NEW(double, size);
    for (size_t i = 0; i < size; i++) {
        values[i] = 1 - cos(2 * M_PI * (double)i / (double)size);
    }
    normalise(values, size);
    return (Tapers){1, values};
}

/* The sequences are the leading eigenvectors of this symmetric tridiagonal matrix (Slepian 1978).
 */
typedef struct {
    size_t size;
    double *diagonal;
    double *beside; /* beside[i] joins rows i - 1 and i */
    double *pivots;
} Tridiagonal;

/* Factors the matrix less `shift` as L D L', and returns how many eigenvalues lie above `shift`. */
static size_t factor(const Tridiagonal *matrix, double shift) {
    size_t above = 0;
    double pivot = 1;
    for (size_t i = 0; i < matrix->size; i++) {
        pivot = matrix->diagonal[i] - shift - matrix->beside[i] * matrix->beside[i] / pivot;
        pivot = pivot == 0 ? DBL_EPSILON : pivot;
        matrix->pivots[i] = pivot;
        above += pivot > 0;
    }
    return above;
}

/* By bisection for the eigenvalue, and then inverse iteration. */
static void find_eigenvector(const Tridiagonal *matrix, size_t rank, double *vector) {
    size_t size = matrix->size;
    double high = (double)size * (double)size / 2;
    double low = -high;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(factor(matrix, middle) > rank ? &low : &high) = middle;
    }
    for (size_t i = 0; i < size; i++) {
        vector[i] = sin(M_PI * (double)(rank + 1) * ((double)i + 0.5) / (double)size);
    }
    for (int pass = 0; pass < ITERATIONS; pass++) {
        for (size_t i = 1; i < size; i++) {
            vector[i] -= matrix->beside[i] / matrix->pivots[i - 1] * vector[i - 1];
        }
        vector[size - 1] /= matrix->pivots[size - 1];
        for (size_t i = size - 1; i > 0; i--) {
            vector[i - 1] = (vector[i - 1] - matrix->beside[i] * vector[i]) / matrix->pivots[i - 1];
        }
        normalise(vector, size);
    }
}

/* An ideal low-pass scales a sequence by its concentration, which is read at its largest value. */
static double concentration(const double *sequence, size_t size, double half_width) {
    size_t peak = 0;
    for (size_t i = 0; i < size; i++) {
        peak = fabs(sequence[i]) > fabs(sequence[peak]) ? i : peak;
    }
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        double angle = M_PI * ((double)i - (double)peak);
        sum += sequence[i] * (i == peak ? 2 * half_width : sin(2 * half_width * angle) / angle);
    }
    return sum / sequence[peak];
}

/* As for any periodic taper, the sequences are one longer than the segment. */
Tapers tapers_slepian(size_t size, double product) {
    size_t length = size + 1;
    double half_width = product / (double)length;
    OWNED double *storage = NEW(double, 4 * length);
    Tridiagonal matrix = {length, storage, storage + length, storage + 2 * length};
    double *sequence = storage + 3 * length;
    for (size_t i = 0; i < length; i++) {
        double from_middle = (double)size / 2 - (double)i;
        matrix.diagonal[i] = from_middle * from_middle * cos(2 * M_PI * half_width);
        matrix.beside[i] = (double)i * (double)(length - i) / 2;
    }
    size_t most = (size_t)(2 * product);
    Tapers tapers = {0, NEW(double, most *size)};
    double total = 0;
    for (; tapers.count < most; tapers.count++) {
        find_eigenvector(&matrix, tapers.count, sequence);
        double weight = concentration(sequence, length, half_width);
        if (weight <= LEAST_CONCENTRATION && tapers.count > 0) {
            break;
        }
        total += weight;
        for (size_t i = 0; i < size; i++) {
            tapers.values[tapers.count * size + i] = sequence[i] * sqrt(weight);
        }
    }
    for (size_t i = 0; i < tapers.count * size; i++) {
        tapers.values[i] /= sqrt(total);
    }
    return tapers;
}

#include "stats/matrix.h"

#include "base/memory.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <math.h>
#include <string.h>

void matrix_multiply(const double *left, const double *right, size_t size, double *product) {
    gsl_matrix_const_view a = gsl_matrix_const_view_array(left, size, size);
    gsl_matrix_const_view b = gsl_matrix_const_view_array(right, size, size);
    gsl_matrix_view c = gsl_matrix_view_array(product, size, size);
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, &a.matrix, &b.matrix, 0, &c.matrix);
}

double matrix_power(const double *matrix, size_t size, double least, double power, double *result) {
    OWNED double *symmetric = NEW(double, (2 * size + 1) * size);
    double *vectors = symmetric + size * size;
    double *values = vectors + size * size;
    for (size_t i = 0; i < size * size; i++) {
        double mean = (matrix[i] + matrix[i % size * size + i / size]) / 2;
        symmetric[i] = isfinite(mean) ? mean : 0; /* GSL would iterate for ever */
    }
    gsl_matrix_view input = gsl_matrix_view_array(symmetric, size, size);
    gsl_matrix_view columns = gsl_matrix_view_array(vectors, size, size);
    gsl_vector_view diagonal = gsl_vector_view_array(values, size);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(size);
    gsl_eigen_symmv(&input.matrix, &diagonal.vector, &columns.matrix, workspace);
    gsl_eigen_symmv_free(workspace);

    double log_determinant = 0;
    memset(result, 0, size * size * sizeof *result);
    for (size_t k = 0; k < size; k++) {
        double value = pow(fmax(values[k], least), power);
        log_determinant += log(value);
        for (size_t i = 0; i < size; i++) {
            for (size_t j = 0; j < size; j++) {
                result[i * size + j] += vectors[i * size + k] * value * vectors[j * size + k];
            }
        }
    }
    return log_determinant;
}

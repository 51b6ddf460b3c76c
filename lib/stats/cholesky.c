#include "stats/cholesky.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

/* GSL's own handler aborts on a matrix that is not positive definite, which here is an answer. */
static void abort_unless_domain(const char *reason, const char *file, int line, int code) {
    if (code != GSL_EDOM) {
        gsl_stream_printf("ERROR", file, line, reason);
        abort();
    }
}

__attribute__((constructor)) static void set_handler(void) {
    gsl_set_error_handler(abort_unless_domain);
}

bool cholesky_factor(double *matrix, size_t size) {
    if (size == 0) {
        return true;
    }
    gsl_matrix_view view = gsl_matrix_view_array(matrix, size, size);
    bool ok = gsl_linalg_cholesky_decomp1(&view.matrix) == GSL_SUCCESS;
    for (size_t i = 0; i < size; i++) {
        ok &= isfinite(matrix[i * size + i]) != 0;
    }
    return ok;
}

void cholesky_solve(const double *factor, size_t size, double *vector) {
    if (size > 0) {
        gsl_matrix_const_view view = gsl_matrix_const_view_array(factor, size, size);
        gsl_vector_view x = gsl_vector_view_array(vector, size);
        gsl_linalg_cholesky_svx(&view.matrix, &x.vector);
    }
}

double cholesky_invert(double *factor, size_t size) {
    double log_determinant = 0;
    for (size_t i = 0; i < size; i++) {
        log_determinant += 2 * log(factor[i * size + i]);
    }
    if (size > 0) {
        gsl_matrix_view view = gsl_matrix_view_array(factor, size, size);
        gsl_linalg_cholesky_invert(&view.matrix);
    }
    return log_determinant;
}

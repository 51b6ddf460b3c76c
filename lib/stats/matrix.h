/* Small square matrices, stored by row with `size` numbers in each. */
#pragma once

#include <stddef.h>

/* `product` is neither of the others. */
void matrix_multiply(const double *left, const double *right, size_t size, double *product);
/* Takes the symmetric part of the matrix, raises its eigenvalues to at least `least`, and then to
 * `power`. Returns the log determinant of the result, which may be the matrix itself. */
double matrix_power(const double *matrix, size_t size, double least, double power, double *result);

/* Cholesky's method, by GSL, for small matrices that are stored by row with `size` in each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Replaces the lower triangle by L, where the matrix is L L'. False unless it is positive definite.
 */
bool cholesky_factor(double *matrix, size_t size);
/* Replaces `vector` by the solution of L L' x = vector. */
void cholesky_solve(const double *factor, size_t size, double *vector);
/* Replaces the factor by the inverse of its matrix, and returns that matrix's log determinant. */
double cholesky_invert(double *factor, size_t size);

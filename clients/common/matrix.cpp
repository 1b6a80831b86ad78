#include "common/matrix.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>

namespace rook::client {
namespace {

bool is_real(const Matrix& matrix) {
  return std::ranges::all_of(matrix.values, [](Value value) { return value.imag() == 0; });
}

std::vector<double> real_parts(const Matrix& matrix) {
  std::vector<double> parts(matrix.values.size());
  std::ranges::transform(matrix.values, parts.begin(), [](Value value) { return value.real(); });
  return parts;
}

std::vector<double> real_product(int m, int n, int k, const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<double> c(static_cast<size_t>(m) * n);
  cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a.data(), m, b.data(), k, 0, c.data(), m);
  return c;
}

}  // namespace

Matrix::Matrix(int64_t height, int64_t width)
    : rows(height), columns(width), values(rows * columns), magnitudes(rows * columns) {}

Matrix Matrix::number(Value value, double roundings) {
  Matrix matrix(1, 1);
  matrix.set(0, 0, value);
  matrix.roundings = roundings;
  return matrix;
}

void Matrix::set(int64_t i, int64_t j, Value value) {
  values[i + (j * rows)] = value;
  magnitudes[i + (j * rows)] = magnitude(value);
}

// The worst case grows with the number of roundings, and would hide a lost term of a long sum. Rounding errors of
// random data add up like a random walk, so long chains get a multiple of the square root instead.
double Matrix::error_bound(int64_t i, int64_t j, double roundoff) const {
  return std::min(roundings, 4 * std::sqrt(roundings)) * roundoff * magnitudes[i + (j * rows)];
}

bool Matrix::may_cancel(int64_t i, int64_t j) const {
  return std::abs((*this)(i, j).real()) < (1 - 1e-12) * magnitudes[i + (j * rows)];
}

Matrix operator+(Matrix left, const Matrix& right) {
  for (size_t at = 0; at < left.values.size(); ++at) {
    left.values[at] += right.values[at];
    left.magnitudes[at] += right.magnitudes[at];
  }
  left.roundings = std::max(left.roundings, right.roundings) + 1;
  return left;
}

Matrix operator*(Value factor, Matrix matrix) {
  for (Value& value : matrix.values) value *= factor;
  for (double& bound : matrix.magnitudes) bound *= magnitude(factor);
  matrix.roundings += 2;
  return matrix;
}

Matrix operator*(const Matrix& left, const Matrix& right) {
  Matrix product(left.rows, right.columns);
  const int m = static_cast<int>(left.rows);
  const int n = static_cast<int>(right.columns);
  const int k = static_cast<int>(left.columns);
  if (m == 0 || n == 0 || k == 0) return product;
  if (is_real(left) && is_real(right)) {
    std::ranges::copy(real_product(m, n, k, real_parts(left), real_parts(right)), product.values.begin());
  } else {
    const Value one = 1;
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &one, left.values.data(), m, right.values.data(), k,
                &one, product.values.data(), m);
  }
  product.magnitudes = real_product(m, n, k, left.magnitudes, right.magnitudes);
  product.roundings = left.roundings + right.roundings + k + 1;
  return product;
}

Matrix conjugate(Matrix matrix) {
  for (Value& value : matrix.values) value = std::conj(value);
  return matrix;
}

Matrix transpose(const Matrix& matrix) {
  Matrix turned(matrix.columns, matrix.rows);
  turned.roundings = matrix.roundings;
  for (int64_t j = 0; j < matrix.columns; ++j) {
    for (int64_t i = 0; i < matrix.rows; ++i) {
      turned.values[j + (i * turned.rows)] = matrix(i, j);
      turned.magnitudes[j + (i * turned.rows)] = matrix.magnitudes[i + (j * matrix.rows)];
    }
  }
  return turned;
}

Matrix adjoint(const Matrix& matrix) { return conjugate(transpose(matrix)); }

Matrix op(rocblas_operation operation, const Matrix& matrix) {
  if (operation == rocblas_operation_none) return matrix;
  return operation == rocblas_operation_transpose ? transpose(matrix) : adjoint(matrix);
}

// Substitution errs by at most n u M^-1 |T| |X|, where M is |T| with its off-diagonal elements negated.
Matrix solve(const Matrix& triangle, Matrix right) {
  const int n = static_cast<int>(right.rows);
  const int columns = static_cast<int>(right.columns);
  if (right.values.empty()) return right;
  CBLAS_UPLO uplo = CblasLower;
  std::vector<double> comparison(triangle.values.size());
  for (int64_t j = 0; j < n; ++j) {
    for (int64_t i = 0; i < n; ++i) {
      if (i < j && triangle(i, j) != 0.0) uplo = CblasUpper;
      comparison[i + (j * n)] = i == j ? std::abs(triangle(i, j)) : -magnitude(triangle(i, j));
    }
  }
  const Value one = 1;
  cblas_ztrsm(CblasColMajor, CblasLeft, uplo, CblasNoTrans, CblasNonUnit, n, columns, &one, triangle.values.data(), n,
              right.values.data(), n);
  std::ranges::transform(right.values, right.magnitudes.begin(), magnitude);
  right.magnitudes = real_product(n, columns, n, triangle.magnitudes, right.magnitudes);
  cblas_dtrsm(CblasColMajor, CblasLeft, uplo, CblasNoTrans, CblasNonUnit, n, columns, 1, comparison.data(), n,
              right.magnitudes.data(), n);
  right.roundings += n + 4;
  return right;
}

}  // namespace rook::client

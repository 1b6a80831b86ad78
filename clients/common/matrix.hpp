// The reference arithmetic: dense matrices in double precision on OpenBLAS, which carry their own error bound.
// A reference is the routine's formula written with these operators, and its tolerance falls out of that.
#pragma once

#include <vector>

#include "common/element.hpp"

namespace rook::client {

struct Matrix {
  int64_t rows = 0;
  int64_t columns = 0;  // a vector is one column
  std::vector<Value> values;
  std::vector<double> magnitudes;  // the same formula on absolute values
  double roundings = 0;            // the longest chain of rounded operations behind a value; 0 demands equality

  Matrix() = default;
  Matrix(int64_t height, int64_t width);                    // of zeros
  static Matrix number(Value value, double roundings = 0);  // 1 by 1

  Value operator()(int64_t i, int64_t j = 0) const { return values[i + (j * rows)]; }
  void set(int64_t i, int64_t j, Value value);

  // How far element (i, j) may be off, when each operation has that relative error.
  [[nodiscard]] double error_bound(int64_t i, int64_t j, double roundoff) const;

  // False if the large terms behind a real element are known to have one sign.
  [[nodiscard]] bool may_cancel(int64_t i, int64_t j) const;
};

inline double magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

Matrix operator+(Matrix left, const Matrix& right);
Matrix operator*(Value factor, Matrix matrix);
Matrix operator*(const Matrix& left, const Matrix& right);
Matrix conjugate(Matrix matrix);
Matrix transpose(const Matrix& matrix);
Matrix adjoint(const Matrix& matrix);
Matrix op(rocblas_operation operation, const Matrix& matrix);

// The X with `triangle` X = `right`. The triangle may be upper or lower.
Matrix solve(const Matrix& triangle, Matrix right);

}  // namespace rook::client

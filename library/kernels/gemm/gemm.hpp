// The GEMM engine, as routines see it.
#pragma once

#include <vector>

#include "kernels/operands.hpp"
#include "kernels/queue.hpp"

namespace rook {

// One side of a product, seen as rows that run along k: op(A), or the transpose of op(B).
struct Factor {
  Operand matrix;
  bool k_major;  // consecutive k are adjacent in memory
  bool conjugate;

  static Factor left(const Operand& a, rocblas_operation op) {
    return {a, op != rocblas_operation_none, op == rocblas_operation_conjugate_transpose};
  }
  static Factor right(const Operand& b, rocblas_operation op) {
    return {b, op == rocblas_operation_none, op == rocblas_operation_conjugate_transpose};
  }

  ROOK_ANYWHERE Size row_step() const { return k_major ? matrix.step : 1; }
  ROOK_ANYWHERE Size k_step() const { return k_major ? 1 : matrix.step; }
};

struct Extents {
  Size m, n, k, batch_count;

  bool operator==(const Extents&) const = default;
};

// d = alpha a b^T + beta c. With alpha zero, a and b are not read; with beta zero, c is not.
struct Product : Extents {
  Scalar alpha;
  Factor a, b;
  Scalar beta;
  Operand c, d;
};

// `solution` is one of solutions(), or zero or less for the plan that is expected to be fastest.
void multiply(Queue& queue, const Product& product, int solution = 0);

// The plans for one product, and for any product of this input type.
std::vector<int> solutions(const Queue& queue, const Product& product);
std::vector<int> solutions(const Queue& queue, Type input);

double estimated_clocks(const Queue& queue, const Product& product);

}  // namespace rook

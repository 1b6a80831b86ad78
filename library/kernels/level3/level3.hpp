// What level 3 needs beside the GEMM engine.
#pragma once

#include "kernels/gemm/gemm.hpp"
#include "kernels/level2/level2.hpp"

namespace rook {

// A batch of matrices whose element (i, j) is at i * row_step + j * column_step.
struct Strided {
  Operand data;
  Size row_step, column_step;
  bool conjugate = false;

  static Strided of(const Operand& matrix, rocblas_operation op = rocblas_operation_none) {
    const Factor factor = Factor::left(matrix, op);
    return {matrix, factor.row_step(), factor.k_step(), factor.conjugate};
  }
};

// c = alpha a + beta b or, with `multiplies`, the product of a and b element by element. A matrix whose scalar is zero
// is not read. c may be a or b, if that has the same steps.
struct GeamProblem {
  Size m, n, batch_count;
  Scalar alpha;
  Strided a;
  Scalar beta;
  Strided b;
  Operand c;
  bool multiplies = false;
};

void geam(Queue& queue, const GeamProblem& problem);

// The product in which a minimum takes the place of each sum or, with `plus_min`, of each multiplication.
void geam_ex(Queue& queue, const Product& product, bool plus_min);

// A triangular matrix, and `count` vectors for it to act on: the columns of b on the left side, its rows on the right.
// The results go to x, which may be b.
struct TriangularProblem {
  Factor a;  // element (i, k) takes entry k of a vector to entry i
  bool left;
  Size order, count, batch_count;
  Scalar alpha;
  Operand b, x;
  bool scaled = false;  // whether b already holds the factor alpha

  static TriangularProblem of(rocblas_side side, rocblas_fill fill, rocblas_operation op, rocblas_diagonal diag, Size m,
                              Size n, Size batch_count, const Scalar& alpha, const Operand& a, const Operand& b,
                              const Operand& x);

  ROOK_ANYWHERE bool is_upper() const { return a.stored.fill == rocblas_fill_upper; }
  ROOK_ANYWHERE bool is_unit() const { return a.structure == Structure::unit_triangular; }

  // Of b or x.
  ROOK_ANYWHERE Size entry_step(const Operand& matrix) const { return left ? 1 : matrix.step; }
  ROOK_ANYWHERE Size vector_step(const Operand& matrix) const { return left ? matrix.step : 1; }
  Factor vectors(const Operand& matrix) const { return {matrix, left, false}; }
};

void trmm(Queue& queue, const TriangularProblem& problem);  // x = alpha a b
void trsm(Queue& queue, const TriangularProblem& problem);  // a x = alpha b
void trsm_from_left(Queue& queue, const TriangularProblem& problem, const TriangularSystem& first_column);

// Writes only the triangle of `inverse`, which may be a.
void trtri(Queue& queue, rocblas_fill fill, rocblas_diagonal diag, Size order, Size batch_count, const Operand& a,
           const Operand& inverse);

// The largest triangle that one thread works through.
inline constexpr int thread_order = 16;

enum class Task : std::uint8_t {
  multiply,
  solve,
  invert,  // each diagonal block of that order, in a triangle of any order
};

void triangular_small(Queue& queue, const TriangularProblem& problem, Task task);  // in one launch, without workspace

// A block of the other kernel, trsm_block, takes at least this many vectors.
inline constexpr int block_vectors = 32;

}  // namespace rook

// The launchers of level 2. Element i of a vector is at i * step: see Operand::from_first_of.
#pragma once

#include "kernels/level2/view.hpp"
#include "runtime/queue.hpp"

namespace rook {

// y = alpha op(A) x + beta old_y. A and x have one type. y has it too, or is f32 beside a 16-bit type.
struct Matvec {
  bool transposed, conjugate_a, conjugate_x;
  Size m, n;  // of the stored matrix
  Scalar alpha;
  Operand a, x;
  Scalar beta;
  Operand old_y, y;  // which may be the same
  Size batch_count;
};

void matvec(Queue& queue, const Matvec& problem);

// y = alpha op(A) x + beta y
struct ViewProduct {
  View a;
  Scalar alpha;
  Operand x;
  Scalar beta;
  Operand y;
  Size batch_count;
};

void multiply_general(Queue& queue, rocblas_operation op, const ViewProduct& product);
void multiply_symmetric(Queue& queue, const ViewProduct& product);  // Hermitian if the diagonal is real

struct TriangularSystem {
  rocblas_operation op;
  View a;
  Operand x;
  Size batch_count;
};

// x = op(A) x
void multiply_triangular(Queue& queue, const TriangularSystem& system);

// x = alpha op(A)^-1 x. With alpha zero, neither is read.
void solve_triangular(Queue& queue, const TriangularSystem& system, const Scalar& alpha = Scalar::of(1));

// A = alpha x y' + A, where ' transposes and may conjugate. If `mirrored`, the ' of that term is added as well.
struct RankUpdate {
  View a;  // a whole matrix or a whole triangle
  bool conjugate, mirrored;
  Scalar alpha;
  Operand x, y;
  Size batch_count;
};

void update(Queue& queue, const RankUpdate& problem);

}  // namespace rook

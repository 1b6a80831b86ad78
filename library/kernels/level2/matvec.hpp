// The product of a dense matrix and a vector.
#pragma once

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"

namespace rook {

// y = alpha op(A) x + beta old_y. A and x have one type. y has it too, or is f32 beside a 16-bit type.
struct Matvec {
  bool transposed, conjugate_a, conjugate_x;
  Size m, n;  // of the stored matrix
  Scalar alpha;
  Operand a, x;  // element i of a vector is at i * step: see Operand::from_first_of
  Scalar beta;
  Operand old_y, y;  // which may be the same
  Size batch_count;
};

void matvec(Queue& queue, const Matvec& problem);

}  // namespace rook

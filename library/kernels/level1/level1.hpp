// The launchers of level 1.
#pragma once

#include "kernels/operands.hpp"
#include "kernels/queue.hpp"

namespace rook {

void scale(Queue& queue, Size n, const Scalar& alpha, const Operand& x, Size batch_count);

}  // namespace rook

// Finds out which special values an operand holds.
#pragma once

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"
#include "runtime/shape.hpp"

namespace rook {

inline constexpr unsigned found_zero = 1, found_subnormal = 2, found_infinity = 4, found_nan = 8;

// The bits above, for a whole batch of floating-point operands. Waits for the stream.
unsigned scan(Queue& queue, const Operand& operand, const Shape& shape, Size batch_count);

}  // namespace rook

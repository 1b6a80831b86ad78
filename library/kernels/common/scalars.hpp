// Copies of scalars that lie in device memory.
#pragma once

#include <optional>
#include <span>

#include "runtime/operands.hpp"
#include "runtime/queue.hpp"

namespace rook {

// Kernels read device scalars while they write, so those that may lie in an output are first copied, in one launch.
// The copies last as long as this object, of which a call may have one at a time.
class ScalarCopies {
 public:
  // Points up to two scalars at copies. One with a stride has a value for each of `count` members.
  ScalarCopies(Queue& queue, std::span<Scalar* const> scalars, Size count);

 private:
  std::optional<Queue::Lease> lease_;
};

// Makes a scalar in host memory a value.
void read_on_host(Scalar& scalar);

// Makes a scalar a value, if that is the same for all `count` members. False if not, or if it cannot be waited for.
bool fetch(Queue& queue, Scalar& scalar, Size count = 1);

}  // namespace rook

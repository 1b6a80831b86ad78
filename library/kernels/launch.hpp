// The one way to launch a kernel. For kernel files only.
//
// A kernel is a struct that holds its arguments and has
//   static constexpr int threads;                    of a block
//   static constexpr int resident_blocks;            optional: blocks that must fit on a multiprocessor
//   struct Shared;                                   optional: what shared_memory<Shared>() gives
//   ROOK_DEVICE void operator()(Size block) const;
#pragma once

#include "arch/start.hpp"
#include "kernels/operands.hpp"
#include "kernels/queue.hpp"

namespace rook {

// Any number of blocks: more than one grid can hold run as several grids, in order.
template <class Kernel> void launch(Queue& queue, Size blocks, const Kernel& kernel, unsigned cluster = 1) {
  if (queue.sizing()) return;
  constexpr Size amd_limit = ((Size{1} << 32) - 1) / Kernel::threads;
  const Size limit = lesser(queue.chip.max_blocks, amd_limit);
  for (Size first = 0; first < blocks; first += limit) {
    start(queue.chip, queue.stream, kernel, first, static_cast<unsigned>(lesser(limit, blocks - first)), cluster);
  }
}

// A member of a batch, in a kernel.
template <class T> ROOK_DEVICE T* member(const Operand& operand, Size index) {
  return in_device_memory(operand.member<T>(index));
}

// Division by a number that is fixed before the launch: a multiplication for dividends below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(Size divisor) : value(divisor) {
    if (divisor >> 31 != 0) return;
    while (Size{1} << shift_ < divisor) ++shift_;
    multiplier_ = static_cast<unsigned>((((Size{1} << shift_) - divisor) << 32) / divisor + 1);
  }

  struct Result {
    Size quotient, remainder;
  };

  ROOK_DEVICE Result divide(Size dividend) const {
    if ((dividend | value) >> 31 != 0) return {dividend / value, dividend % value};
    const auto narrow = static_cast<unsigned>(dividend);
    const unsigned quotient = (static_cast<unsigned>(std::uint64_t{narrow} * multiplier_ >> 32) + narrow) >> shift_;
    return {quotient, narrow - quotient * static_cast<unsigned>(value)};
  }

  Size value = 1;

 private:
  unsigned multiplier_ = 1, shift_ = 0;
};

}  // namespace rook

// The one way to launch a kernel. For kernel files only.
//
// A kernel is a struct that holds its arguments and has
//   static constexpr int threads;                    of a block
//   static constexpr int resident_blocks;            optional: blocks that must fit on a multiprocessor
//   static constexpr bool runs_on(Family);           optional: needed with a fixed wave width or a matrix instruction
//   struct Shared;                                   optional: what shared_memory<Shared>() gives
//   ROOK_DEVICE void operator()(Size block) const;
#pragma once

#include "arch/start.hpp"
#include "kernels/divisor.hpp"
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

}  // namespace rook

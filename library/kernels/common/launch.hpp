// The one way to launch a kernel. For kernel files only.
//
// A kernel is a struct that holds its arguments and has
//   static constexpr int threads;                         of a block
//   static constexpr KernelTraits traits;
//   ROOK_DEVICE void operator()(Size block) const;
//   ROOK_DEVICE void prefetch_early(Size block) const;    if its traits say so: may run before earlier kernels end
#pragma once

#include "kernels/common/divisor.hpp"
#include "runtime/operands.hpp"
#include "runtime/queue.hpp"
#include "runtime/start.hpp"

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

// How much of a grid's data to prefetch: enough to keep the memory busy while the kernel before it ends.
struct EarlyPrefetch {
  int blocks = 0, steps = 0;  // the first steps of the first blocks

  static EarlyPrefetch of(const Chip& chip, Size blocks, Size step_bytes) {
    const Size most_steps = Size{chip.multiprocessors} * chip.target->tuning.early_prefetch_bytes / step_bytes;
    return {static_cast<int>(lesser(blocks, most_steps)), static_cast<int>(greater<Size>(1, most_steps / blocks))};
  }
};

// A member of a batch, in a kernel.
template <class T> ROOK_ANYWHERE T* member(const Operand& operand, Size index) {
  return in_device_memory(operand.member<T>(index));
}

}  // namespace rook

// The little device memory that every call can count on, whatever its workspace.
#pragma once

#include "runtime/arena.hpp"
#include "runtime/stream_fence.hpp"

namespace rook {

struct Scratch {
  static constexpr Size counter_bytes = (64 << 10) + 512, partial_bytes = 1728 << 10, scalar_bytes = 128 << 10;

  std::byte counters[counter_bytes];  // zero between kernels; only kernels/common/counters.hpp hands them out
  alignas(256) std::byte partials[partial_bytes];
  std::byte scalars[scalar_bytes];  // copies of alpha and beta
};

// A scratch, and whether its counters are zero.
struct ScratchSlot {
  Allocation memory;
  bool is_clear = false;

  Scratch* cleared_on(hipStream_t stream);
};

// A handle's scratches. The first few streams that need one get their own, which costs them no event. The rest share
// one, and so do all on a full device. That one is made with the handle.
class Scratches {
 public:
  explicit Scratches(const Chip& chip);

  ScratchSlot& begin_use(hipStream_t stream);
  void end_use(hipStream_t stream) noexcept { fence_.end_use(stream); }

 private:
  static constexpr int most_private = 8;

  ScratchSlot shared_;
  StreamFence fence_;
  ScratchSlot private_[most_private];
  std::uint64_t owners_[most_private] = {};
  int private_count_ = 0;
};

}  // namespace rook

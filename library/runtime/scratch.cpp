#include "runtime/scratch.hpp"

namespace rook {

Scratch* ScratchSlot::cleared_on(hipStream_t stream) {
  auto* scratch = reinterpret_cast<Scratch*>(memory.data());
  if (!is_clear) must(hipMemsetAsync(scratch->counters, 0, Scratch::counter_bytes, stream));
  is_clear = true;
  return scratch;
}

Scratches::Scratches(const Chip& chip) : shared_{Allocation::plain(sizeof(Scratch))}, fence_(chip) {
  if (shared_.memory.data() == nullptr) throw Error{rocblas_status_memory_error};
}

ScratchSlot& Scratches::begin_use(hipStream_t stream) {
  const std::uint64_t identity = stream_identity(stream);
  for (int i = 0; i < private_count_; ++i) {
    if (owners_[i] == identity) return private_[i];
  }
  if (private_count_ < most_private) {
    ScratchSlot& slot = private_[private_count_];
    slot.memory = Allocation::plain(sizeof(Scratch));
    if (slot.memory.data() != nullptr) {
      owners_[private_count_++] = identity;
      return slot;
    }
  }
  fence_.begin_use(stream);
  return shared_;
}

}  // namespace rook

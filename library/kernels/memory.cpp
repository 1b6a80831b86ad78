#include "kernels/memory.hpp"

#include <algorithm>
#include <utility>

#include "arch/chip.hpp"
#include "arch/error.hpp"

namespace rook {

Handover::~Handover() {
  if (last_use_ != nullptr) ignore(hipEventDestroy(last_use_));
}

void Handover::begin_use(hipStream_t stream) {
  if (in_use_) return;
  const std::uint64_t identity = stream_identity(stream);
  if (last_use_ == nullptr) {
    must(hipEventCreateWithFlags(&last_use_, hipEventDisableTiming));
  } else if (identity != last_stream_) {
    must(hipStreamWaitEvent(stream, last_use_, 0));
  }
  last_stream_ = identity;
  in_use_ = true;
}

void Handover::end_use(hipStream_t stream) noexcept {
  if (std::exchange(in_use_, false)) ignore(hipEventRecord(last_use_, stream));
}

void Handover::wait_on_host() {
  if (last_use_ != nullptr) ignore(hipEventSynchronize(last_use_));
}

Scratches::~Scratches() {
  for (Scratch* scratch : {first_.scratch, shared_.scratch}) {
    if (scratch != nullptr) ignore(hipFree(scratch));  // waits for the device
  }
}

Scratch* Scratches::begin_use(hipStream_t stream) {
  const std::uint64_t identity = stream_identity(stream);
  if (!first_stream_) first_stream_ = identity;
  const bool is_first = identity == *first_stream_;
  if (!is_first) handover_.begin_use(stream);
  Slot& slot = is_first ? first_ : shared_;
  if (slot.is_clear) return slot.scratch;
  const BesideCaptures allowed;
  if (slot.scratch == nullptr) must(hipMalloc(&slot.scratch, sizeof(Scratch)));
  must(hipMemsetAsync(slot.scratch, 0, sizeof(Scratch::counters), stream));
  slot.is_clear = true;
  return slot.scratch;
}

Workspace::~Workspace() { release(); }

void Workspace::release() {
  if (owner_ != Owner::user && memory_ != nullptr) {
    if (is_stream_ordered_) handover_.wait_on_host();  // for such memory, hipFree does not
    for (void* block : outgrown_) ignore(hipFree(block));
    ignore(hipFree(memory_));
  }
  outgrown_.clear();
}

void Workspace::replace(Owner owner, Size bytes, void* memory) {
  if (taken_ != 0) throw Error{rocblas_status_internal_error};
  const BesideCaptures allowed;
  if (owner != Owner::user && bytes != 0) must(hipMalloc(&memory, bytes));
  release();
  owner_ = owner;
  memory_ = static_cast<std::byte*>(memory);
  size_ = bytes;
}

Size Workspace::misalignment(Size aligned_to) const {
  return static_cast<Size>(-(reinterpret_cast<std::uintptr_t>(memory_) + taken_) % aligned_to);
}

Size Workspace::room(Size aligned_to) const {
  const Size capacity = owner_ == Owner::library ? std::max(size_, growth_limit) : size_;
  return std::max<Size>(0, capacity - taken_ - misalignment(aligned_to));
}

std::byte* Workspace::take(Size bytes, Size aligned_to, hipStream_t stream) {
  if (owner_ != Owner::library && bytes > room(aligned_to)) return nullptr;
  handover_.begin_use(stream);
  const Size start = taken_ + misalignment(aligned_to);
  if (start + bytes > size_) {
    // Doubling keeps a run of growing problems from allocating at every call.
    const Size size = std::max(start + bytes, std::min(2 * size_, growth_limit));
    const BesideCaptures allowed;
    outgrown_.reserve(outgrown_.size() + 1);
    void* memory = nullptr;
    const hipError_t error = is_stream_ordered_ ? hipMallocAsync(&memory, size, stream) : hipMalloc(&memory, size);
    if (error != hipSuccess) {
      ignore(error);
      return nullptr;
    }
    if (memory_ != nullptr) outgrown_.push_back(memory_);
    memory_ = static_cast<std::byte*>(memory);
    size_ = size;
  }
  taken_ = start + bytes;
  return memory_ + start;
}

void Workspace::end_use(hipStream_t stream) noexcept {
  if (!outgrown_.empty() && taken_ == 0 && handover_.is_in_use()) {  // and so not in a capture, which cannot free them
    const BesideCaptures allowed;
    for (void* block : outgrown_) ignore(is_stream_ordered_ ? hipFreeAsync(block, stream) : hipFree(block));
    outgrown_.clear();
  }
  handover_.end_use(stream);
}

}  // namespace rook

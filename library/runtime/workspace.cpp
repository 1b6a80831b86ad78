#include "runtime/workspace.hpp"

#include <algorithm>
#include <utility>

namespace rook {

Workspace::~Workspace() {
  main_.free_all();
  spare_.free_all();
}

void Workspace::replace(Owner owner, Size bytes, void* memory) {
  if (loans != 0) throw Error{rocblas_status_internal_error};
  Allocation allocated = owner == Owner::library_at_fixed_size ? Allocation::plain(bytes) : Allocation();
  if (owner == Owner::library_at_fixed_size && allocated.data() == nullptr) throw Error{rocblas_status_memory_error};
  main_.free_all();
  if (owner != Owner::user || owner_ != Owner::user) spare_.free_all();  // some users lend anew for every call
  at_fixed_size_ = std::move(allocated);
  owner_ = owner;
  fixed_ = owner == Owner::user ? static_cast<std::byte*>(memory) : at_fixed_size_.data();
  fixed_size_ = bytes;
  if (owner == Owner::library && !main_.reserve(bytes)) throw Error{rocblas_status_memory_error};
}

Size Workspace::misalignment(Size aligned_to) const {
  return static_cast<Size>(-(reinterpret_cast<std::uintptr_t>(fixed_) + claimed) % aligned_to);
}

Size Workspace::room(Size aligned_to) const {
  const Size capacity = owner_ == Owner::library ? Arena::usual_limit : fixed_size_;
  return std::max<Size>(0, capacity - claimed - misalignment(aligned_to));
}

bool Workspace::bounds(Purpose purpose) const {
  return purpose == Purpose::routine || (purpose == Purpose::loan && owner_ != Owner::library);
}

bool Workspace::has_room(Size bytes, Purpose purpose) const {
  return !bounds(purpose) || bytes <= room(alignment_for(purpose));
}

std::byte* Workspace::claim(Size bytes, Purpose purpose) {
  if (!bounds(purpose)) return nullptr;
  const Size start = claimed + misalignment(alignment_for(purpose));
  claimed = start + bytes;
  return fixed_ == nullptr ? nullptr : fixed_ + start;
}

Arena* Workspace::begin_use(Purpose purpose, hipStream_t stream) {
  const bool avoids_loans = purpose == Purpose::routine && loans > 0 && owner_ != Owner::library_at_fixed_size;
  if (avoids_loans || purpose == Purpose::scalars) {
    spare_handover_.begin_use(stream);
    return &spare_;
  }
  if (owner_ == Owner::user) {
    const auto lent = reinterpret_cast<std::uintptr_t>(fixed_);
    lent_handover_.begin_use(stream, {lent, lent + fixed_size_});
  } else {
    main_handover_.begin_use(stream);
  }
  return owner_ == Owner::library ? &main_ : nullptr;
}

void Workspace::end_use(hipStream_t stream) noexcept {
  main_handover_.end_use(stream, loans > 0);
  lent_handover_.end_use(stream, loans > 0);
  spare_handover_.end_use(stream);
  for (Arena* arena : {&main_, &spare_}) {
    if (arena->top == 0) arena->free_outgrown();
  }
}

}  // namespace rook

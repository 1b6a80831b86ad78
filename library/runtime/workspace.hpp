// A handle's workspace: how much of it there is, and where calls that are not captured find it.
#pragma once

#include "runtime/arena.hpp"
#include "runtime/stream_fence.hpp"

namespace rook {

// What a piece of workspace is for.
enum class Purpose : std::uint8_t {
  routine,
  loan,     // to the user. It is real memory even during a size query, and is packed as tightly as rocBLAS's.
  scalars,  // too many for the scratch. It is not optional, so the workspace's size does not bound it.
};

class Workspace : Immovable {
 public:
  enum class Owner : std::uint8_t { library, library_at_fixed_size, user };
  static constexpr Size alignment = 256, loan_alignment = 64;
  static constexpr Size alignment_for(Purpose purpose) { return purpose == Purpose::loan ? loan_alignment : alignment; }

  explicit Workspace(const Chip& chip)
      : main_(chip), spare_(chip), main_handover_(chip), lent_handover_(chip), spare_handover_(chip) {}
  ~Workspace();

  // Allocates `bytes` unless the owner is the user, who gives `memory`. Throws while anything is on loan.
  void replace(Owner owner, Size bytes, void* memory = nullptr);

  Owner owner() const { return owner_; }
  Size size() const { return owner_ == Owner::library ? main_.size() : fixed_size_; }

  // The account is kept alike in a capture and outside it, so that both get the same plans.
  Size room(Size aligned_to = alignment) const;
  bool has_room(Size bytes, Purpose purpose) const;
  std::byte* claim(Size bytes, Purpose purpose);  // their place in the fixed memory, if there is any
  Size claimed = 0;
  int loans = 0;

  // The arena to take from, or null for the fixed memory. The stream waits for its turn.
  Arena* begin_use(Purpose purpose, hipStream_t stream);
  void end_use(hipStream_t stream) noexcept;

  // After a loan during which the handle changed its stream.
  void lose_track() noexcept { (owner_ == Owner::user ? lent_handover_ : main_handover_).lose_track(); }

 private:
  bool bounds(Purpose purpose) const;
  Size misalignment(Size aligned_to) const;

  Owner owner_ = Owner::library;
  std::byte* fixed_ = nullptr;
  Size fixed_size_ = 0;
  Allocation at_fixed_size_;
  Arena main_;  // the library's own

  // Routines take from here while there are loans. A growing workspace then need not move, and nothing past a loan of
  // the user's memory is touched: hipSOLVER gives a size for it that is too large.
  Arena spare_;
  StreamFence main_handover_, lent_handover_, spare_handover_;
};

}  // namespace rook

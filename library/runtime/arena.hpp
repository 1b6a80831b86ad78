// Device memory that the library owns. None of it is stream-ordered, so none adds a node to a graph.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/chip.hpp"
#include "runtime/error.hpp"

namespace rook {

// Lets this thread allocate, free and wait without breaking a capture that is under way on another stream.
class RelaxedCaptureGuard : Immovable {
 public:
  RelaxedCaptureGuard() { ignore(hipThreadExchangeStreamCaptureMode(&mode_)); }
  ~RelaxedCaptureGuard() { ignore(hipThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

// Waits for all work on the chip. It names no stream, and spoils no capture.
void wait_for_device(const Chip& chip) noexcept;

struct AllocationState {
  int device_ = 0;
  std::byte* data_ = nullptr;
  Size size_ = 0;
  Size reserved_ = 0, mapped_ = 0, granule_ = 0;  // zero if plain
};

// One range of memory, which is empty if it could not be had. Freeing a plain one waits for the device. One that can be
// extended does not, so its owner must know that it is idle.
class Allocation : AllocationState {
 public:
  Allocation() = default;
  Allocation(Allocation&& other) noexcept { std::swap<AllocationState>(*this, other); }
  Allocation& operator=(Allocation other) noexcept {
    std::swap<AllocationState>(*this, other);
    return *this;
  }
  ~Allocation();

  static Allocation plain(Size bytes);

  // Sets addresses aside for growth up to `most_bytes`, if the chip's runtime can. Else it is plain.
  static Allocation extensible(const Chip& chip, Size bytes, Size most_bytes);

  std::byte* data() const { return data_; }
  Size size() const { return size_; }
  bool can_extend_to(Size bytes) const { return bytes <= reserved_; }
  bool extend_to(Size bytes);
};

// A stack of memory that grows on demand. What has been taken stays valid when it does.
class Arena {
 public:
  // Growth is cheap up to this size, and routines never ask for more.
  static constexpr Size usual_limit = Size{512} << 20;

  explicit Arena(const Chip& chip) : chip_(&chip) {}

  Size size() const { return current_.size(); }
  bool reserve(Size bytes);

  std::byte* take(Size bytes, Size alignment);  // null if the bytes cannot be had
  Size top = 0;                                 // lowering it gives memory back

  // These wait for the device, if there is anything to free.
  void free_outgrown() noexcept;
  void free_all() noexcept;

 private:
  const Chip* chip_;
  Allocation current_;
  std::vector<Allocation> outgrown_;
};

}  // namespace rook

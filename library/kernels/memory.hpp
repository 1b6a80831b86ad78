// The device memory behind a handle. None of it ever touches a stream other than the one that it is given, so users may
// change and destroy streams freely.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "arch/error.hpp"
#include "arch/portability.hpp"

namespace rook {

// Lets this thread allocate, free and wait without breaking a capture that is under way on another stream.
class BesideCaptures {
 public:
  BesideCaptures() { ignore(hipThreadExchangeStreamCaptureMode(&mode_)); }
  BesideCaptures(const BesideCaptures&) = delete;
  BesideCaptures& operator=(const BesideCaptures&) = delete;
  ~BesideCaptures() { ignore(hipThreadExchangeStreamCaptureMode(&mode_)); }

 private:
  hipStreamCaptureMode mode_ = hipStreamCaptureModeRelaxed;
};

// Makes each use of some memory wait for the use before it, on whichever stream that was.
class Handover {
 public:
  Handover() = default;
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;
  ~Handover();

  void begin_use(hipStream_t stream);
  void end_use(hipStream_t stream) noexcept;  // does nothing without a begin_use
  void wait_on_host();
  bool is_in_use() const { return in_use_; }

 private:
  hipEvent_t last_use_ = nullptr;
  std::uint64_t last_stream_ = 0;
  bool in_use_ = false;
};

// Counters and room for partial sums, which every handle has whatever its workspace.
struct Scratch {
  static constexpr Size counter_count = 16 << 10;
  static constexpr Size partial_bytes = (1792 << 10) - counter_count * sizeof(unsigned);

  unsigned counters[counter_count];  // zero between kernels
  alignas(256) std::byte partials[partial_bytes];
  std::byte scalars[2][16];  // copies of alpha and beta
};

// The first stream to need scratch keeps one for itself, which costs it no event. All other streams share a second.
class Scratches {
 public:
  Scratches() = default;
  Scratches(const Scratches&) = delete;
  Scratches& operator=(const Scratches&) = delete;
  ~Scratches();

  Scratch* begin_use(hipStream_t stream);
  void end_use(hipStream_t stream) noexcept { handover_.end_use(stream); }

  // After a call that failed between two launches, counters may be left raised.
  void clear_before_next_use() noexcept { first_.is_clear = shared_.is_clear = false; }

 private:
  struct Slot {
    Scratch* scratch = nullptr;
    bool is_clear = false;
  };

  std::optional<std::uint64_t> first_stream_;
  Slot first_, shared_;
  Handover handover_;
};

// The workspace, handed out as a stack.
class Workspace {
 public:
  enum class Owner : std::uint8_t { library, library_at_fixed_size, user };
  static constexpr Size growth_limit = Size{512} << 20;
  static constexpr Size alignment = 256, loan_alignment = 64;

  // ROCm refuses stream-ordered memory beside a capture, and its hipEventSynchronize touches the event's stream, which
  // may be gone. Plain memory needs neither, but freeing it waits for the device.
  explicit Workspace(bool is_stream_ordered) : is_stream_ordered_(is_stream_ordered) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  // Allocates `bytes` unless the owner is the user, who gives `memory`. Throws while anything is taken.
  void replace(Owner owner, Size bytes, void* memory = nullptr);

  Owner owner() const { return owner_; }
  Size size() const { return size_; }
  Size taken() const { return taken_; }
  Size room(Size aligned_to = alignment) const;  // the most that take() can give

  // Null if the bytes cannot be had. What is already taken stays valid when the workspace grows.
  std::byte* take(Size bytes, Size aligned_to, hipStream_t stream);
  void begin_use(hipStream_t stream) { handover_.begin_use(stream); }  // of what is already taken
  void give_back_to(Size taken) { taken_ = taken; }
  void end_use(hipStream_t stream) noexcept;

 private:
  void release();
  Size misalignment(Size aligned_to) const;

  bool is_stream_ordered_;
  Owner owner_ = Owner::library;
  std::byte* memory_ = nullptr;
  Size size_ = 0;
  Size taken_ = 0;
  std::vector<void*> outgrown_;
  Handover handover_;
};

}  // namespace rook

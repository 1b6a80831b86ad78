// All that a routine sees of its handle: a stream, the chip, the modes, and memory for the length of one call.
#pragma once

#include <memory>
#include <optional>

#include "arch/chip.hpp"
#include "kernels/mailbox.hpp"
#include "kernels/memory.hpp"

namespace rook {

struct RecentPlans;

class Queue {
 public:
  explicit Queue(const Chip& chip) : chip(chip), workspace(is_nvidia(chip.family)) {}

  const Chip& chip;
  hipStream_t stream = nullptr;
  Workspace workspace;
  Mailbox mailbox;
  bool host_pointers = true;  // the pointer mode
  bool force_fma = false;     // keeps single precision off the matrix cores
  hipEvent_t gemm_start = nullptr, gemm_stop = nullptr;
  double* gemm_fitness = nullptr;
  std::shared_ptr<RecentPlans> recent_plans;  // the GEMM engine's

  // Set during a size query, to the most workspace wanted so far. Routines then run as usual but launch nothing.
  std::optional<Size> wanted_bytes;
  bool sizing() const { return wanted_bytes.has_value(); }

  // How the call was run, for the internal log.
  struct {
    const char* name = nullptr;
    Size parts = 1;  // into which each sum was cut
  } plan;

  // Ends a call, however it is left.
  class Call {
   public:
    explicit Call(Queue& queue) : queue_(queue) {}
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { queue_.end_call(); }

   private:
    Queue& queue_;
  };

  // Workspace that is free again at the end of a scope. Null if it cannot be had: callers then make do with less.
  class Lease {
   public:
    // A loan to the user is real memory even during a size query, and is packed as tightly as rocBLAS's.
    enum class Use : std::uint8_t { routine, loan };

    Lease(Queue& queue, Size bytes, Use use = Use::routine);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    std::byte* data = nullptr;

   private:
    Queue& queue_;
    Size taken_, unpooled_;
    bool is_in_graph_ = false;
  };

  bool capturing();
  Size room() const;  // the most that a Lease should ask for
  Scratch* scratch();
  void read(void* to, const void* from, Size bytes) const;  // after all queued work, for which it waits

 private:
  void end_call() noexcept;
  void* allocate_in_graph(Size bytes);

  Scratches scratches_;
  // These last for one call.
  std::optional<bool> capturing_;
  Scratch* scratch_ = nullptr;
  Size unpooled_ = 0;  // leased while sizing or capturing, and so not from the workspace
};

}  // namespace rook

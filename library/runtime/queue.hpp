// All that a routine sees of its handle: a stream, the chip, the modes, and memory for the length of one call.
#pragma once

#include <memory>
#include <optional>

#include "runtime/chip.hpp"
#include "runtime/graph_memory.hpp"
#include "runtime/pinned_results.hpp"
#include "runtime/scratch.hpp"
#include "runtime/workspace.hpp"

namespace rook {

struct RecentPlans;

class Queue {
 public:
  explicit Queue(const Chip& chip) : chip(chip), workspace(chip), scratches_(chip), graph_memories_(chip) {}

  const Chip& chip;
  hipStream_t stream = nullptr;
  Workspace workspace;
  PinnedResults pinned_results;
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
    Size parts = 1;  // into which each sum was split, at most
    bool is_stream_k = false;
  } plan;

  // Ends a call, however it is left.
  class Call : Immovable {
   public:
    explicit Call(Queue& queue) : queue_(queue) {}
    ~Call() { queue_.end_call(); }

   private:
    Queue& queue_;
  };

  // Workspace that is free again at the end of a scope. Null if it cannot be had: callers then make do with less.
  // Its end touches no stream.
  class Lease : Immovable {
   public:
    Lease(Queue& queue, Size bytes, Purpose purpose = Purpose::routine);
    ~Lease();

    std::byte* data = nullptr;

   private:
    std::byte* take(Size bytes);

    Queue& queue_;
    Purpose purpose_;
    hipStream_t stream_;
    Size claimed_before_, counted_before_;
    Arena* arena_ = nullptr;
    Size top_before_ = 0;
    bool is_loan_ = false;
    std::shared_ptr<GraphMemory> graph_memory_;  // a loan may outlive its graph
  };

  bool capturing();
  Size room() const;  // the most that a Lease should ask for
  Scratch* scratch();
  void read(void* to, const void* from, Size bytes) const;  // after all queued work, for which it waits

 private:
  void end_call() noexcept;
  const std::shared_ptr<GraphMemory>& graph_memory();

  Scratches scratches_;
  GraphMemories graph_memories_;
  // These last for one call.
  std::optional<bool> capturing_;
  std::shared_ptr<GraphMemory> graph_memory_;
  ScratchSlot* scratch_ = nullptr;
  Size counted_ = 0;  // leased during a size query
};

}  // namespace rook

// One launch, and the runner that CPU threads use to work through its blocks.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <minihip/kernel.hpp>

namespace minihip {

struct Kernel {
  dim3 grid, block;
  size_t shared_bytes;
  std::function<void()> thread_body;
};

inline uint64_t volume(dim3 size) { return uint64_t{size.x} * size.y * size.z; }

struct Grid {
  const Kernel& kernel;
  std::atomic<uint64_t> next_block = 0;
  std::atomic<hipError_t> fault = hipSuccess;
  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  bool shared_with_helpers = false;  // written once, by the launching thread, before any helper comes
  int helpers = 0;                   // guarded by the pool

  [[nodiscard]] bool has_blocks_left() const { return fault == hipSuccess && next_block < volume(kernel.grid); }

  // Runners call this now and then. Waking helpers costs more than a small launch does, so they come only to one that
  // has lasted, which includes one whose first block waits for a later one.
  void share_if_slow();
};

// Holds the fibers and the shared memory for one block at a time.
class BlockRunner {
 public:
  BlockRunner();
  BlockRunner(const BlockRunner&) = delete;
  BlockRunner& operator=(const BlockRunner&) = delete;
  ~BlockRunner();

  // Takes blocks in index order until none is left.
  void work_on(Grid& grid);

  class Scheduler;

 private:
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace minihip

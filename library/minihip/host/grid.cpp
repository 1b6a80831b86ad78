// Launches: their limits, and the CPU threads that share their blocks.
#include "host/grid.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <list>
#include <thread>
#include <utility>
#include <vector>

#include "host/runtime.hpp"

namespace minihip {
namespace {

// Helpers are detached and the pool is never destroyed, so exit has nothing to wait for.
class Pool {
 public:
  explicit Pool(const Pool* abandoned) : abandoned_(abandoned) {}

  void run(Grid& grid) {
    std::list<BlockRunner> runner;
    std::unique_lock lock(mutex_);
    if (spare_runners_.empty()) spare_runners_.emplace_back();
    runner.splice(runner.end(), spare_runners_, spare_runners_.begin());
    lock.unlock();
    runner.front().work_on(grid);
    lock.lock();
    spare_runners_.splice(spare_runners_.begin(), runner);
    std::erase(shared_, &grid);
    helper_left_.wait(lock, [&] { return grid.helpers == 0; });
  }

  void share(Grid& grid) {
    const std::lock_guard lock(mutex_);
    for (; helper_count_ < wanted_helpers_; ++helper_count_)
      std::thread([this, &runner = helper_runners_.emplace_back()] { help(runner); }).detach();
    shared_.push_back(&grid);
    work_came_.notify_all();
  }

 private:
  // Every fiber costs two memory mappings, and Linux allows a process 65,530: hence the upper bound.
  static int thread_count() {
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
    return std::clamp(count, least_threads, 16);
  }

  // All helpers serve the oldest grid, so blocks that wait for each other get enough threads in the end.
  [[noreturn]] void help(BlockRunner& runner) {
    sigset_t signals;
    sigfillset(&signals);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&signals, fault);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // the program's signals are for its own threads
    std::unique_lock lock(mutex_);
    while (true) {
      work_came_.wait(lock, [&] { return !shared_.empty(); });
      Grid& grid = *shared_.front();
      ++grid.helpers;
      lock.unlock();
      runner.work_on(grid);
      lock.lock();
      std::erase(shared_, &grid);
      if (--grid.helpers == 0) helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable work_came_, helper_left_;
  std::vector<Grid*> shared_;
  std::list<BlockRunner> spare_runners_;  // for launching threads, which may be many and short-lived
  std::list<BlockRunner> helper_runners_;
  [[maybe_unused]] const Pool* abandoned_;  // kept reachable, for leak checkers
  const int wanted_helpers_ = thread_count() - 1;
  int helper_count_ = 0;
};

// A forked child has none of the helpers, so it abandons their pool for a new one.
Pool& pool() {
  static Pool* current = new Pool(nullptr);
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork(nullptr, nullptr, [] { current = new Pool(current); });
  return *current;
}

const KnownKernel* known_kernels = nullptr;

bool fits(dim3 size, const int* limits) {
  const auto within = [](int64_t value, int limit) { return value >= 1 && value <= limit; };
  return within(size.x, limits[0]) && within(size.y, limits[1]) && within(size.z, limits[2]);
}

void check_limits(const Kernel& kernel) {
  const hipDeviceProp_t& device = properties_of(current_device());
  const bool counts_threads_in_32_bits = poses_as_amd();
  require(fits(kernel.grid, device.maxGridSize) && fits(kernel.block, device.maxThreadsDim) &&
              volume(kernel.block) <= max_block_threads &&
              !(counts_threads_in_32_bits && uint64_t{kernel.grid.x} * kernel.block.x > UINT32_MAX),
          hipErrorInvalidConfiguration);
  require(kernel.shared_bytes <= device.sharedMemPerBlockOptin);
}

}  // namespace

void Grid::share_if_slow() {
  constexpr std::chrono::microseconds patience{100};
  if (shared_with_helpers || !has_blocks_left() || std::chrono::steady_clock::now() - start < patience) return;
  shared_with_helpers = true;
  try {
    pool().share(*this);
  } catch (const std::exception&) {
    fault = hipErrorLaunchOutOfResources;
  }
}

hipError_t launch(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream, std::function<void()> thread_body) {
  return guarded([&] {
    Kernel kernel{grid, block, shared_bytes, std::move(thread_body)};
    check_limits(kernel);
    submit(stream, hipGraphNodeTypeKernel, [kernel = std::move(kernel)] {
      Grid run{kernel};
      pool().run(run);
      if (run.fault != hipSuccess) set_device_fault(run.fault);
      check(run.fault);
    });
  });
}

KnownKernel::KnownKernel(const char* name, bool (*suits_device)())
    : name(name), suits_device(suits_device), next(std::exchange(known_kernels, this)) {}

const KnownKernel* KnownKernel::first() { return known_kernels; }

int wave_width() {
  static const int width = [] {
    int value = 0;
    hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 0);
    return value;
  }();
  return width;
}

}  // namespace minihip

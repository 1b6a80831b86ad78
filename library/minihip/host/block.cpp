// Runs a block's threads on one CPU thread. A fiber goes from one thread to the next until a thread has to wait, so a
// kernel without barriers is a plain loop, and a waiting thread jumps straight to the next one that can run.
#include <array>
#include <bit>
#include <boost/container/static_vector.hpp>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

#include "host/fiber.hpp"
#include "host/grid.hpp"
#include "host/runtime.hpp"

MINIHIP_THREAD_LOCAL dim3 threadIdx, blockIdx, blockDim, gridDim;  // NOLINT(readability-identifier-naming)

namespace minihip {
namespace {

constexpr int max_collective_width = 128;
constexpr size_t max_shared_bytes = size_t{227} * 1024;

using Model = void (*)(void* const*);

struct Thread : Fiber {
  Thread* next = nullptr;
  dim3 index;
  unsigned rank = 0;
};

class Queue {
 public:
  [[nodiscard]] bool empty() const { return !first_; }
  Thread& pop() { return *std::exchange(first_, first_->next); }

  void push(Thread& thread) {
    thread.next = nullptr;
    (first_ ? last_->next : first_) = &thread;
    last_ = &thread;
  }

  void prepend(const Queue& other) {
    if (other.empty()) return;
    other.last_->next = first_;
    if (!first_) last_ = other.last_;
    first_ = other.first_;
  }

 private:
  Thread *first_ = nullptr, *last_ = nullptr;
};

// A place where threads wait for each other. Every meeting is empty again when a block has ended well.
struct Meeting {
  Queue waiting;
  unsigned arrived = 0;
  Model model = nullptr;
};

MINIHIP_THREAD_LOCAL BlockRunner::Scheduler* scheduler;

}  // namespace

class BlockRunner::Scheduler {
 public:
  void work_on(Grid& grid) {
    const Kernel& kernel = grid.kernel;
    grid_ = &grid;
    gridDim = kernel.grid;
    blockDim = kernel.block;
    thread_count_ = volume(kernel.block);
    MINIHIP_UNDER_ASAN(__asan_poison_memory_region(shared_.data(), shared_.size()));
    MINIHIP_UNDER_ASAN(__asan_unpoison_memory_region(shared_.data(), kernel.shared_bytes));
    for (uint64_t block = 0; grid.fault == hipSuccess && (block = grid.next_block++) < volume(gridDim);) {
      blockIdx = dim3(block % gridDim.x, block / gridDim.x % gridDim.y, block / gridDim.x / gridDim.y);
      std::memset(shared_.data(), 0xFF, kernel.shared_bytes);
      run_block();
      grid.share_if_slow();
    }
  }

  void* shared_memory() { return shared_.data(); }

  void synchronize() { meet(whole_block_, unfinished_); }

  void collective(unsigned width, void* mine, Model model) {
    if (width - 1 >= max_collective_width || (width & (width - 1))) fail("uses a collective of an invalid width");
    const unsigned rank = current_->rank, level = std::countr_zero(width);
    Meeting& group = groups_[(max_block_threads + rank) >> level];  // numbered like the nodes of a binary heap
    if (group.arrived == 0) group.model = model;
    if (group.model != model) fail("has lanes of one group in different collectives");
    lanes_[level][rank] = mine;
    if (group.arrived + 1 == width) model(&lanes_[level][rank & ~(width - 1)]);
    meet(group, width);
  }

  void yield() {
    if (grid_->fault != hipSuccess) abandon();  // what this thread waits for may never come
    if (++yields_ % thread_count_ == 0 || unfinished_ == 1) std::this_thread::yield();
    ready_.push(*current_);
    resume(started_ < thread_count_ ? spare_fiber() : ready_.pop());
  }

 private:
  void run_block() {
    started_ = 0;
    unfinished_ = thread_count_;
    next_index_ = {0, 0, 0};
    current_ = &home_;
    if (Thread* first = try_spare_fiber()) resume(*first);
    if (unfinished_ == 0) return;
    fibers_.clear();
    spare_ = ready_ = {};
    whole_block_ = {};
    groups_ = {};
  }

  [[noreturn]] static void fiber_body() {
    Scheduler& self = *scheduler;
    while (true) {
      self.run_new_threads();
      self.spare_.prepend(only(*self.current_));
      self.resume(self.unfinished_ == 0 ? self.home_ : self.next_runnable());
    }
  }

  static Queue only(Thread& thread) {
    Queue queue;
    queue.push(thread);
    return queue;
  }

  void run_new_threads() {
    Thread& thread = *current_;
    const auto& body = grid_->kernel.thread_body;
    while (started_ < thread_count_) {
      thread.rank = started_++;
      threadIdx = thread.index = take_index();
      body();
      if (--unfinished_ == whole_block_.arrived) release(whole_block_);
    }
  }

  dim3 take_index() {
    const auto [x, y, z] = next_index_;
    if (++next_index_.x == blockDim.x) next_index_ = y + 1 < blockDim.y ? dim3(0, y + 1, z) : dim3(0, 0, z + 1);
    return {x, y, z};
  }

  void meet(Meeting& meeting, unsigned expected) {
    if (++meeting.arrived >= expected) return release(meeting);
    meeting.waiting.push(*current_);
    resume(next_runnable());
  }

  // The released go first. A wave then runs on while its stacks are in cache, and a missing barrier shows.
  void release(Meeting& meeting) {
    ready_.prepend(meeting.waiting);
    meeting = {};
  }

  Thread& next_runnable() {
    if (!ready_.empty()) return ready_.pop();
    if (started_ == thread_count_) fail("can never finish: its threads wait at barriers that the others do not reach");
    return spare_fiber();
  }

  Thread* try_spare_fiber() {
    if (!spare_.empty()) return &spare_.pop();
    try {
      Thread& thread = fibers_.emplace_back();
      thread.prepare<fiber_body>(fibers_.size());
      return &thread;
    } catch (const std::bad_alloc&) {
      report_fault("has no memory for the stacks of its threads", hipErrorLaunchOutOfResources);
      return nullptr;
    }
  }

  Thread& spare_fiber() {
    Thread* thread = try_spare_fiber();
    if (!thread) abandon();
    return *thread;
  }

  void resume(Thread& next) {
    if (++switches_ % 1024 == 0) grid_->share_if_slow();
    if (&next == current_) return;
    threadIdx = next.index;
    std::exchange(current_, &next)->switch_to(next);
  }

  void report_fault(const char* problem, hipError_t fault) {
    if (grid_->fault.exchange(fault) == hipSuccess)
      std::fprintf(stderr, "minihip: block (%u, %u, %u) %s\n", blockIdx.x, blockIdx.y, blockIdx.z, problem);
  }

  [[noreturn]] void fail(const char* problem) {
    report_fault(problem, hipErrorLaunchFailure);
    abandon();
  }

  // Leaves the block's threads where they are; run_block then drops their stacks.
  [[noreturn]] void abandon() {
    resume(home_);
    __builtin_unreachable();
  }

  alignas(1024) std::array<char, max_shared_bytes> shared_;
  Grid* grid_ = nullptr;
  Thread home_, *current_ = nullptr;
  boost::container::static_vector<Thread, max_block_threads> fibers_;
  Queue ready_, spare_;
  dim3 next_index_;
  unsigned thread_count_ = 0, started_ = 0, unfinished_ = 0, switches_ = 0, yields_ = 0;
  Meeting whole_block_;
  std::array<Meeting, size_t{2} * max_block_threads> groups_;
  std::array<std::array<void*, max_block_threads>, std::bit_width(unsigned{max_collective_width})> lanes_;
};

BlockRunner::BlockRunner() : scheduler_(std::make_unique<Scheduler>()) {}
BlockRunner::~BlockRunner() = default;

void BlockRunner::work_on(Grid& grid) {
  scheduler = scheduler_.get();
  scheduler->work_on(grid);
}

void* shared_memory() { return scheduler->shared_memory(); }
void collective(int width, void* mine, Model model) { scheduler->collective(width, mine, model); }
void yield() { scheduler->yield(); }

}  // namespace minihip

void __syncthreads() { minihip::scheduler->synchronize(); }  // NOLINT(bugprone-reserved-identifier)

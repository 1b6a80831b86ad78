#include "runtime/queue.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "runtime/error.hpp"

namespace rook {
namespace {

// An aligned address that is not null and never used.
template <class T> T* placeholder() {
  alignas(Workspace::alignment) static std::byte nothing;
  return reinterpret_cast<T*>(&nothing);
}

void warn_once_of_full_device() {
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set())
    warn("the GPU has no room for a workspace; sums may run in another order, and slower");
}

}  // namespace

bool Queue::capturing() {
  if (!capturing_) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    if (stream != nullptr) must(hipStreamIsCapturing(stream, &status));
    capturing_ = status != hipStreamCaptureStatusNone;
  }
  return *capturing_;
}

Size Queue::room() const { return sizing() ? std::max<Size>(0, Arena::usual_limit - counted_) : workspace.room(); }

const std::shared_ptr<GraphMemory>& Queue::graph_memory() {
  if (graph_memory_ == nullptr) graph_memory_ = graph_memories_.of_capture(stream);
  return graph_memory_;
}

Scratch* Queue::scratch() {
  if (sizing()) return placeholder<Scratch>();
  if (scratch_ == nullptr) scratch_ = capturing() ? &graph_memory()->scratch : &scratches_.begin_use(stream);
  return scratch_->cleared_on(stream);
}

void Queue::read(void* to, const void* from, Size bytes) const {
  const RelaxedCaptureGuard allowed;
  must(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream));
  must(hipStreamSynchronize(stream));
}

Queue::Lease::Lease(Queue& queue, Size bytes, Purpose purpose)
    : queue_(queue),
      purpose_(purpose),
      stream_(queue.stream),
      claimed_before_(queue.workspace.claimed),
      counted_before_(queue.counted_) {
  if (bytes == 0) {
    data = placeholder<std::byte>();
  } else if (queue.wanted_bytes && purpose == Purpose::routine) {
    queue.counted_ += round_up(bytes, Workspace::alignment);
    queue.wanted_bytes = std::max(*queue.wanted_bytes, queue.counted_);
    data = placeholder<std::byte>();
  } else {
    data = take(bytes);
  }
  if (purpose == Purpose::loan && data != nullptr && bytes > 0) {
    is_loan_ = true;
    ++queue.workspace.loans;
  }
}

// The claim comes last, since nothing would undo it if the constructor threw.
std::byte* Queue::Lease::take(Size bytes) {
  Workspace& workspace = queue_.workspace;
  if (!workspace.has_room(bytes, purpose_)) return nullptr;
  if (queue_.capturing()) graph_memory_ = queue_.graph_memory();
  arena_ = graph_memory_ != nullptr ? &graph_memory_->arena : workspace.begin_use(purpose_, stream_);
  if (arena_ == nullptr) return workspace.claim(bytes, purpose_);
  top_before_ = arena_->top;
  std::byte* memory = arena_->take(bytes, Workspace::alignment_for(purpose_));
  if (memory != nullptr) workspace.claim(bytes, purpose_);
  if (memory == nullptr && purpose_ == Purpose::routine) warn_once_of_full_device();
  return memory;
}

Queue::Lease::~Lease() {
  if (arena_ != nullptr) arena_->top = top_before_;
  queue_.workspace.claimed = claimed_before_;
  queue_.counted_ = counted_before_;
  if (!is_loan_) return;
  --queue_.workspace.loans;
  if (queue_.stream != stream_) queue_.workspace.lose_track();
}

void Queue::end_call() noexcept {
  // A call that failed between two launches may have left counters raised.
  if (scratch_ != nullptr && std::uncaught_exceptions() > 0) scratch_->is_clear = false;
  workspace.end_use(stream);
  scratches_.end_use(stream);
  capturing_.reset();
  graph_memory_.reset();
  scratch_ = nullptr;
  plan = {};
}

}  // namespace rook

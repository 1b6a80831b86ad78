#include "kernels/queue.hpp"

#include <algorithm>
#include <exception>

#include "arch/error.hpp"

namespace rook {
namespace {

// An aligned address that is not null and never used.
template <class T> T* placeholder() {
  alignas(Workspace::alignment) static std::byte nothing;
  return reinterpret_cast<T*>(&nothing);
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

Size Queue::room() const {
  return std::max<Size>(0, (sizing() ? Workspace::growth_limit : workspace.room()) - unpooled_);
}

// A graph may be replayed on any stream, beside the handle's other work and after its end, so it owns what it uses.
void* Queue::allocate_in_graph(Size bytes) {
  void* memory = nullptr;
  must(hipMallocAsync(&memory, bytes, stream));
  return memory;
}

Scratch* Queue::scratch() {
  if (sizing()) return placeholder<Scratch>();
  if (scratch_ != nullptr) return scratch_;
  if (!capturing()) return scratch_ = scratches_.begin_use(stream);
  scratch_ = static_cast<Scratch*>(allocate_in_graph(sizeof(Scratch)));
  must(hipMemsetAsync(scratch_, 0, sizeof(Scratch::counters), stream));
  return scratch_;
}

void Queue::read(void* to, const void* from, Size bytes) const {
  const BesideCaptures allowed;
  must(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream));
  must(hipStreamSynchronize(stream));
}

Queue::Lease::Lease(Queue& queue, Size bytes, Use use)
    : queue_(queue), taken_(queue.workspace.taken()), unpooled_(queue.unpooled_) {
  if (bytes == 0) {
    data = placeholder<std::byte>();
  } else if (queue.wanted_bytes && use == Use::routine) {
    queue.unpooled_ += round_up(bytes, Workspace::alignment);
    queue.wanted_bytes = std::max(*queue.wanted_bytes, queue.unpooled_);
    data = placeholder<std::byte>();
  } else if (queue.capturing()) {
    data = static_cast<std::byte*>(queue.allocate_in_graph(bytes));
    is_in_graph_ = true;
    queue.unpooled_ += round_up(bytes, Workspace::alignment);
  } else {
    data =
        queue.workspace.take(bytes, use == Use::loan ? Workspace::loan_alignment : Workspace::alignment, queue.stream);
  }
}

Queue::Lease::~Lease() {
  if (is_in_graph_) ignore(hipFreeAsync(data, queue_.stream));
  queue_.workspace.give_back_to(taken_);
  queue_.unpooled_ = unpooled_;
}

void Queue::end_call() noexcept {
  if (scratch_ != nullptr && *capturing_) ignore(hipFreeAsync(scratch_, stream));
  if (scratch_ != nullptr && std::uncaught_exceptions() > 0) scratches_.clear_before_next_use();
  workspace.end_use(stream);
  scratches_.end_use(stream);
  capturing_.reset();
  scratch_ = nullptr;
  plan = {};
}

}  // namespace rook

// The words through which the blocks of a launch signal each other. kernels/common/exchange.hpp has their operations.
//
// All are zero when a launch starts, and each kind returns to zero with its last use. So no launch clears them.
#pragma once

#include "runtime/queue.hpp"

namespace rook {

// Numbers the blocks in the order in which they start.
struct Tickets {
  unsigned taken;
};

// Tells which of several blocks, or waves, is the last to finish.
struct Arrivals {
  unsigned count;
};

// How many steps of a chain are done.
struct Progress {
  unsigned steps;
};

// Four bytes of data, with a tag that says that they have come.
struct TaggedWord {
  std::uint64_t bits;
};

// Hands out the counters of one launch, in at most four arrays that have `bytes` together.
class Counters {
 public:
  static constexpr Size line_bytes = 128, bytes = Scratch::counter_bytes - 4 * line_bytes;
  template <class Counter> static constexpr Size capacity = bytes / Size{sizeof(Counter)};

  explicit Counters(Queue& queue) : next_(queue.scratch()->counters) {}

  // Each array starts a cache line.
  template <class Counter> Counter* take(Size count = 1) {
    auto* first = reinterpret_cast<Counter*>(next_);
    next_ += round_up(count * Size{sizeof(Counter)}, line_bytes);
    return first;
  }

 private:
  std::byte* next_;
};

}  // namespace rook

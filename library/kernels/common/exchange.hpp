// The one way in which running blocks hand data to each other. For kernel files only.
//
//   The writer   stores with store_coherent or into an Exchanged, calls Published::by_block or by_wave with all its
//                threads, and then has one thread signal: arrives_last or advance.
//   The reader   has one thread learn of that, from arrives_last or await, tells the others through a barrier, and
//                loads with LoadCoherent or from the Exchanged.
//
// A TaggedWord is its own signal. docs/memory-order.md says why this is right, and what checks the compiled code.
#pragma once

#include "arch/signals.hpp"
#include "kernels/common/counters.hpp"

namespace rook {

using signals::complete_accesses;
using signals::let_others_run;
using signals::needs_coherent_loads;

template <class T> ROOK_DEVICE void store_coherent(T* address, const T& value) { signals::store_data(address, value); }

// A partial result on its way to another block, which no plain access can reach.
template <class T> class Exchanged {
 public:
  ROOK_DEVICE void store(const T& value) { signals::store_data(&value_, value); }
  ROOK_DEVICE T load() const { return signals::load_data(&value_); }

 private:
  T value_;
};

struct LoadCoherent {
  template <class T> ROOK_DEVICE T operator()(const T* address) const { return signals::load_data(address); }
  template <class T> ROOK_DEVICE T operator()(const Exchanged<T>* partial) const { return partial->load(); }
};

// The bytes that a lane should exchange at a time.
inline constexpr int exchange_bytes = signals::widest_data;

// Shows that all accesses so far, of a block or a wave, are complete. No signal can be given without one.
class Published {
 public:
  // All threads of the block call this. It is a barrier too.
  static ROOK_DEVICE Published by_block() {
    signals::complete_accesses();
    synchronize_block();
    return Published(true);
  }

  // All lanes of the wave call this.
  static ROOK_DEVICE Published by_wave() {
    signals::complete_accesses();
    synchronize_wave();
    return Published(true);
  }

 private:
  ROOK_DEVICE explicit Published(bool /*is_made_here*/) {}
};

// Numbers `count` callers in the order of their calls. A block that waits only for lower tickets cannot wait for ever.
ROOK_DEVICE unsigned take_ticket(Tickets& tickets, unsigned count) {
  return signals::count_relaxed(&tickets.taken, count);
}

// Counts one of `expected` arrivals.
ROOK_DEVICE bool arrives_last(Arrivals& arrivals, unsigned expected, Published /*data*/) {
  return signals::count_ordered(&arrivals.count, expected) == expected - 1;
}

// Says that `done` of a chain's `steps` are done. The caller must have awaited the step before. Nobody awaits the last.
ROOK_DEVICE void advance(Progress& progress, unsigned done, unsigned steps, Published /*data*/) {
  signals::store_ordered(&progress.steps, done < steps ? done : 0);
}

// Waits until at least `least` steps are done, and returns how many are.
ROOK_DEVICE unsigned await(const Progress& progress, unsigned least) {
  for (;; let_others_run()) {
    if (const unsigned done = signals::load_ordered(&progress.steps); done >= least) return done;
  }
}

// What a TaggedWord holds. A tag of zero means nothing, and its word must be zero too.
struct Tagged {
  std::uint32_t word;
  unsigned tag;
};

ROOK_DEVICE void send(TaggedWord& slot, Tagged content) {
  signals::store_relaxed(&slot.bits, bits_as<std::uint64_t>(content));
}

ROOK_DEVICE Tagged peek(const TaggedWord& slot) { return bits_as<Tagged>(signals::load_relaxed(&slot.bits)); }

ROOK_DEVICE std::uint32_t receive(const TaggedWord& slot, unsigned tag) {
  for (;; let_others_run()) {
    if (const Tagged content = peek(slot); content.tag == tag) return content.word;
  }
}

}  // namespace rook

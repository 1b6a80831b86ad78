// How blocks add up a small result for each vector. For kernel files only.
//
// Combiner::across_blocks takes a fence, an atomic and a load, one after another. Here each word travels with a tag, to
// the block that started last, which therefore waits only for running ones. Larger values gain nothing by it.
#pragma once

#include "kernels/common/combine.hpp"

namespace rook {

template <class Value, int Threads> class TaggedReduction {
  static constexpr int words = sizeof(Value) / 4, at_once = 3;

 public:
  static constexpr bool suits = words <= 2;
  static constexpr Size most_blocks = Counters::capacity<TaggedWord> / (words + 1);

  // Each vector has tickets, and a slot for each word of each part.
  struct Memory {
    Tickets* tickets = nullptr;
    TaggedWord* slots = nullptr;

    static Memory of(Queue& queue, Size vectors, Size parts) {
      if (!suits || parts == 1) return {};
      Counters counters(queue);
      return {counters.take<Tickets>(vectors), counters.take<TaggedWord>(vectors * parts * words)};
    }
  };

  // Before the block's work, which hides the wait for the ticket.
  ROOK_DEVICE TaggedReduction(const Memory& memory, Size vector, Size parts) : parts_(static_cast<int>(parts)) {
    if (!suits || parts_ == 1) return;
    slots_ = memory.slots + vector * (parts_ * words);
    if (thread_index() == 0) ticket_ = take_ticket(memory.tickets[vector], parts_);
  }

  // As Combiner::across_blocks. With several parts, the lanes must be the whole block.
  ROOK_DEVICE bool across_blocks(Combiner<Value, Threads>& combiner, Value& value, Lanes lanes, Size part) const {
    value = combiner.across_lanes(value, lanes);
    if (parts_ == 1) return lanes.mine() == 0;
    if (thread_index() == 0) {
      const auto mine = bits_as<Vec<std::uint32_t, words>>(value);
      repeat<words>([&](int w) { send(slots_[w * parts_ + part], {.word = mine[w], .tag = 1}); });
    }
    if (!combiner.tell(ticket_ == static_cast<unsigned>(parts_ - 1))) return false;
    value = {};
    ROOK_NO_UNROLL
    for (int first = thread_index(); first < parts_; first += at_once * Threads) value = merged(value, collect(first));
    value = combiner.across_lanes(value, lanes);
    return thread_index() == 0;
  }

 private:
  // Waits for a few parts, with all their loads in flight together, and leaves their slots zero.
  ROOK_DEVICE Value collect(int first) const {
    const auto each_slot = [&](auto action) {
      repeat<at_once * words>([&](int i) {
        if (const int part = first + i / words * Threads; part < parts_) action(i, slots_[i % words * parts_ + part]);
      });
    };
    Tagged found[at_once * words] = {};
    for (bool is_missing = true; is_missing; let_others_run()) {
      each_slot([&](int i, const TaggedWord& slot) { found[i] = peek(slot); });
      is_missing = false;
      each_slot([&](int i, const TaggedWord&) { is_missing |= found[i].tag == 0; });
    }
    each_slot([](int, TaggedWord& slot) { send(slot, {}); });
    Value sum{};
    repeat<at_once>([&](int i) {
      Vec<std::uint32_t, words> value;
      repeat<words>([&](int w) { value[w] = found[i * words + w].word; });
      sum = merged(sum, bits_as<Value>(value));
    });
    return sum;
  }

  int parts_;
  unsigned ticket_ = 0;
  TaggedWord* slots_ = nullptr;
};

}  // namespace rook
